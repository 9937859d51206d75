"""Rules for English: dates, sums, questions and requests. Learning uses only those for dates and numbers."""
# ruff: noqa: F401

from assistant.language.english.comparison import (
    amounts,
    are_tied,
)
from assistant.language.english.conditions import (
    comparisons_in,
    dates_in,
    is_negated,
    operation_named,
    orders_by_time,
)
from assistant.language.english.date_questions import date_answer, distance
from assistant.language.english.dates import period_in
from assistant.language.english.descriptions import description, has_the_owner, names_the_kind
from assistant.language.english.documents import (
    asks_for_a_summary,
    brings_its_own_text,
    page_named_in,
    points_at_documents,
    topic_to_summarise,
    without_naming_documents,
)
from assistant.language.english.due_times import leaning_of, when_in
from assistant.language.english.feedback import lessons_in, outcome_told
from assistant.language.english.numerals import in_digits, numbers_in_words
from assistant.language.english.own_words import own_sentences, request_sentences
from assistant.language.english.parts import clauses_of, joins_two_things, split_off
from assistant.language.english.questions import (
    asks_about_before,
    asks_for_a_detail,
    asks_what_i_did,
    asks_yes_or_no,
    has_a_negation,
    is_follow_up,
    is_question,
    leans_on_the_last,
    opens_asking_for_a_detail,
    questions_in,
    whose_words,
)
from assistant.language.english.reminding import (
    asks_to_recall,
    change_in,
    may_concern_reminders,
    means_the_next,
    names_a_reminder,
    only_gives_a_time,
    points_at_the_last,
    promises_a_reminder,
    reminder_cues,
    reminder_text,
    without_the_request,
    without_the_time,
    words_for_which,
)
from assistant.language.english.requests import (
    categories_named,
    claim_to_forget,
    has_cue,
    means_everything,
    means_our_chats,
    period_asked_for,
    topic_of,
)
from assistant.language.english.schedules import schedules_in
from assistant.language.english.subjects import (
    as_said_by_the_user,
    follows_an_article,
    given_names,
    is_about_someone_else,
    is_owned,
    mentions_self,
    mentions_someone,
    speaks_of_another,
    subject_of,
)
from assistant.language.english.sums import expression_in
