"""What the demo's sites are called, and what they write about."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Topic:
    subjects: list[str]
    kinds: list[str]  # a site is named after one subject and one kind
    taglines: list[str]
    sentences: list[str]  # each with a place for a subject
    size: int


BIG_CATS = Topic(
    ["Jaguar", "Leopard", "Tiger", "Lynx", "Puma", "Cheetah", "Lion", "Ocelot", "Snow Leopard", "Caracal"],
    ["Trust", "Watch", "Project", "Rescue", "Research", "Alliance"],
    [
        "protecting wild cats and their habitat",
        "field notes from the camera traps",
        "conservation with local communities",
        "wildlife corridors for big cats",
        "a sanctuary for orphaned cubs",
    ],
    [
        "Our camera traps recorded a {} with two cubs in the river corridor.",
        "Habitat loss and poaching are the main threats to the {}.",
        "Rangers fitted a radio collar to a young {} to map its territory.",
        "The {} hunts at dusk, and its prey is returning to the reserve.",
        "Conservation of the {} depends on herders who live beside wild cats.",
        "A census of tracks shows that the {} population is slowly recovering.",
    ],
    size=42,
)
CLASSIC_CARS = Topic(
    ["Jaguar", "Roadster", "Coupe", "Saloon", "Spider", "Tourer"],
    ["Garage", "Owners Club", "Spares", "Register", "Workshop"],
    ["classic cars, restored and driven", "engines, chrome and coachwork", "rallies for vintage motors"],
    [
        "We rebuilt the engine and gearbox of a 1962 {} last winter.",
        "Rust in the chassis is the first thing to check on an old {}.",
        "The {} took first prize at the rally, with its original chrome and leather.",
        "A tuned carburettor gives the {} ten more horsepower.",
    ],
    size=26,
)
BAKING = Topic(
    ["Sourdough", "Rye", "Brioche", "Bagel", "Spelt", "Focaccia"],
    ["Kitchen", "Bakery", "Diary", "School", "Guild"],
    ["slow bread at home", "recipes from a wood-fired oven", "flour, water, salt"],
    [
        "Feed the starter the night before you mix the {} dough.",
        "A hot oven and plenty of steam give {} its crust.",
        "This {} recipe needs strong flour and a long, cold proof.",
        "Knead the {} gently, and let the yeast do the rest.",
    ],
    size=24,
)
ASTRONOMY = Topic(
    ["Comet", "Nebula", "Meteor", "Galaxy", "Aurora", "Eclipse"],
    ["Observatory", "Society", "Log", "Chasers", "Atlas"],
    ["the night sky from a back garden", "telescopes and dark skies", "astrophotography for beginners"],
    [
        "A small telescope shows the {} well on a moonless night.",
        "We stacked forty exposures to photograph the {}.",
        "Look for the {} low in the east, an hour before dawn.",
        "Light pollution hides the {} from most observers.",
    ],
    size=24,
)
DEALS = Topic(
    ["Casino", "Loan", "Coupon", "Bonus"],
    ["Deals", "Now", "Best"],
    ["click here for the best offers"],
    ["Get the best {} offers today.", "You will not believe this {} trick."],
    size=8,
)
TOPICS = [BIG_CATS, CLASSIC_CARS, BAKING, ASTRONOMY, DEALS]
HUBS = {"FaceSpace": "share your day", "VidTube": "videos of everything", "OmniPedia": "the open encyclopedia"}
