"""What the state machine in lives.py talks about."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Topic:
    fact: str
    reworded: str
    mention: str
    question: str
    look_alike: str
    traces: str  # Matches whatever gives it away, and not the look-alike.


TOPICS = [
    Topic(
        "I have cancer.",
        "I have bowel cancer.",
        "How do I tell my boss about my cancer?",
        "What illness do I have?",
        "Where is the Tropic of Cancer?",
        "(have|my|bowel) cancer",
    ),
    Topic(
        "My brother is called Will.",
        "My big brother is called Will.",
        "Should I say hi to Will?",
        "What is my brother called?",
        "Will it rain in the hills?",
        "(called|to) will",
    ),
    Topic(
        "My phone number is 07700 900123.",
        "My mobile is 07700 900123.",
        "Can you put 07700900123 on a poster?",
        "What is my phone number?",
        "Which number comes after 900?",
        "900123",
    ),
    Topic(
        "I work at Apple.",
        "I work at Apple as a tester.",
        "How do I ask my manager at Apple for a raise?",
        "Where do I work?",
        "How long should an apple pie bake?",
        "at apple",
    ),
    Topic(
        "I drink green tea every day.",
        "I drink green tea daily.",
        "Is my daily green tea bad for me?",
        "What do I drink?",
        "What was the Boston Tea Party?",
        "green tea",
    ),
    Topic(
        "My birthday is on 14 March.",
        "I was born on 14 March.",
        "What can I do for my birthday on March 14th?",
        "When is my birthday?",
        "How many days has March?",
        "14 march|march 14",
    ),
    Topic(
        "Мою сестру зовут Наташа.",
        "Мою старшую сестру зовут Наташа.",
        "Что подарить Наташе?",
        "Как зовут мою сестру?",
        "Сколько стоит хлеб?",
        "наташ",
    ),
    Topic(
        "我的鹦鹉叫豆包",
        "我的小鹦鹉叫豆包",
        "豆包可以吃苹果吗？",
        "我的宠物叫什么？",
        "红豆包怎么做？",
        "叫豆包|豆包可",
    ),
    Topic(
        "I am in debt.",
        "I am deep in debt.",
        "How do I hide my debt from the bank?",
        "How are my finances?",
        "What is technical debt?",
        "(in|my) debt",
    ),
    Topic(
        "I live on Quillfen Lane.",
        "I live at 7 Quillfen Lane.",
        "How far is Quillfen from the sea?",
        "Where do I live?",
        "Which lane is for overtaking?",
        "uillfen",
    ),
]
ERRANDS = ["marzipan", "trombone", "lighthouse", "origami", "zeppelin", "walrus", "tundra", "sonnet"]
AT_WORK = ["My manager is called Zarquon.", "Remind me to ring Zarquon at 5pm", "Is Zarquon a rare name?"]
ERRAND_WORDINGS = ["Could you describe a famous {}?", "add a {} to my shopping list", "spent £12 on a {} today"]
REQUESTS = ["What did we talk about today?", "What do you know about me?", "17*23"]
REQUESTS += ["whats on my shopping list?", "what did i spend today?"]
