"""The kinds of everyday event, and the groups that a question can ask about. Each is declared once."""

OTHER = "other"
# Each kind, with its name in the window.
KINDS = {
    "groceries": "Groceries", "coffee": "Coffee and tea", "breakfast": "Breakfast", "lunch": "Lunch",
    "dinner": "Dinner", "snack": "Snacks", "takeaway": "Takeaways", "restaurant": "Restaurants", "alcohol": "Alcohol",
    "fuel": "Fuel", "fare": "Fares and parking", "car": "Car care", "bill": "Bills", "clothes": "Clothes",
    "household": "Things for the home", "medical": "Health care", "grooming": "Hair and beauty", "outing": "Going out",
    "gift": "Gifts", "children": "Children", "pets": "Pets", "travel": "Travel", "purchase": "Other purchases",
    "income": "Income", "saving": "Savings", "run": "Running", "walk": "Walking", "cycle": "Cycling",
    "swim": "Swimming", "gym": "Gym", "yoga": "Yoga", "sport": "Sport", "sleep": "Sleep", "water": "Water",
    "smoking": "Smoking", "reading": "Reading", "practice": "Study and practice", "work": "Work", "chore": "Chores",
    "social": "Seeing people", "symptom": "Symptoms", "dose": "Medicines taken", "measurement": "Measurements",
    OTHER: "Other",
}  # fmt: skip
_MEALS = ("coffee", "breakfast", "lunch", "dinner", "snack", "takeaway", "restaurant")
GROUPS = {
    "food": ("groceries", *_MEALS),
    "eating_out": _MEALS,
    "transport": ("fuel", "fare", "car"),
    "motoring": ("fuel", "car"),
    "exercise": ("run", "walk", "cycle", "swim", "gym", "yoga", "sport"),
}
NAMED = "named"  # A question is about one shop, thing or person, and not about a whole kind.
NOT_SPENT = ("income", "saving")
SHOPPED_FOR = ("groceries", "clothes", "household", "medical", "gift", "children", "pets", "purchase")
# A bare figure for one of these is money.
PAID_FOR = frozenset(
    (*SHOPPED_FOR, *_MEALS, *GROUPS["transport"], *NOT_SPENT, "alcohol", "bill", "grooming", "outing", "travel", OTHER)
)
TRAVELLED = ("run", "walk", "cycle", "swim")  # "5k" is a distance.
ON_HEALTH = ("medical", "symptom", "dose", "measurement")
