"""Seeded images with PII at known positions: screenshots, letters and forms."""

import random
import re
import string
from functools import cache

from faker import Faker

from glyphspot.redaction.normalization import normalize_text
from glyphspot.redaction.word_lists import load_word_lists
from tests.support.synthetic_images import load_font
from tests.support.typesetting import FONT_FAMILIES, Canvas, Pii

# Faker's en_US names have the same sources as the name lists, so that locale gives only addresses.
NAME_LOCALES = ["en_GB", "en_IE", "en_IN", "en_NZ", "de_DE", "fr_FR"]
NAME_LOCALES += ["es_ES", "it_IT", "nl_NL", "pl_PL", "sv_SE", "tr_TR"]
ADDRESS_LOCALES = ["en_US", "en_US", "en_GB", "en_GB", "en_CA", "en_AU", "de_DE", "fr_FR", "nl_NL"]
DATE_FORMATS = ["%m/%d/%Y", "%d.%m.%Y", "%Y-%m-%d", "%-d %B %Y", "%B %-d, %Y", "%d-%b-%y"]
# In these, # is a digit, @ a capital, ~ a small letter, and ? any of the three.
ID_TEMPLATES = [
    "###-##-####",
    "@########",
    "@@ ## ## ## @",
    "#########",
    "@##-####-##",
    "@@#####@#",
]
TEMPLATES = {
    "phone": [
        "+44 20 7### ####",
        "(2##) 555-0###",
        "4##-555-0###",
        "01## ### ####",
        "089/## ## ##",
    ],
    "card": ["4### #### #### ####", "5###-####-####-####", "37## ###### #####", "4###############"],
    "iban": ["GB## @@@@ #### #### #### ##", "DE## #### #### #### #### ##", "NL##@@@@##########"],
    "ip": ["1##.##.1#.2#", "2001:db8:##a#:#f##::#c"],
    "key": ["sk_live_????????????????????????", "ghp_????????????????????????????"],
}
SENTENCES = {
    "name": ["Please ask Dr {} about it", "Customer: {}"],
    "address": ["We sent it to {} last week", "Address: {}"],
    "birth-date": ["She was born on {} in the north", "Date of birth: {}"],
    "id": ["His passport number is {} as before", "Patient ID: {}"],
}
DEFAULT_SENTENCES = [
    "Please use {} from now on",
    "We have saved {} for you",
    "{} was changed",
    "{}",
]
CONTAINERS = ["paragraph", "bubble", "table", "columns"]

LETTER_SENTENCES = [
    "Thank you for your letter of 12 March, which reached the Claims Department on Monday.",
    "We have reviewed the file, and the Board will meet again in June to consider the matter.",
    "The balance of $1,250.00 is due within 30 days. Late payment may incur a charge of 4%.",
    "Please read the enclosed Terms and Conditions, and keep a copy for your own records.",
    "Our office is open from 9:00 to 17:30. It will be closed during the Spring Holiday.",
    "This Agreement replaces all earlier versions. Section 4 describes how to appeal.",
    "Our records show that {other} was born on {birth_date} and now lives at {inline_address}.",
    "The application was countersigned by {other}, whose passport number is {id}.",
    "I have asked {other} to look into this, and {other_given} will reply within a week.",
    "Your date of birth is recorded as {birth_date}, and your membership number is {id}.",
    "We understand that you moved to {inline_address} at the end of last year.",
    "As {title} {other_surname} explained on the telephone, no further action is needed.",
    "A copy has gone to {other} for information.",
    "Please quote policy no. {id} in any reply.",
]
FORM_FIELDS = [
    (["Full name", "Name", "Applicant", "Patient name", "Name of employee"], "name"),
    (["First name", "Given name"], "given"),
    (["Last name", "Surname", "Family name"], "surname"),
    (["Emergency contact", "Next of kin", "Referred by", "Witness"], "other"),
    (["Date of birth", "DOB", "Birth date"], "birth_date"),
    (["Address", "Home address", "Mailing address"], "address"),
    (["Passport no.", "ID number", "Social Security No.", "Driver's license", "Member ID"], "id"),
    (["Department", "Section"], ["Human Resources", "Sales", "Customer Service"]),
    (["Start date", "Date of issue"], ["03/11/2025", "14 April 2026"]),
    (["Occupation", "Position"], ["Teacher", "Senior Engineer", "Project Manager"]),
    (["Reason for request", "Notes"], ["Renewal of an annual permit", "None at this time"]),
    (["Amount", "Fee paid"], ["$120.00", "1,450.00"]),
]


@cache
def _load_faker(locale):
    return Faker(locale)


def _choose_faker(rng, locales):
    faker = _load_faker(rng.choice(locales))
    faker.seed_instance(rng.random())
    return faker


def _fill_template(rng, template):
    alphabets = {"#": string.digits, "@": string.ascii_uppercase, "~": string.ascii_lowercase}
    alphabets["?"] = "".join(alphabets.values())
    return "".join(rng.choice(alphabets.get(symbol, symbol)) for symbol in template)


def generate_name(rng):
    """A (given name, surname). The lists never hold the surname, and half the time hold neither."""
    lists, is_unlisted = load_word_lists(), rng.random() < 0.5
    while True:
        faker = _choose_faker(rng, NAME_LOCALES)
        given, surname = faker.first_name(), faker.last_name()
        if normalize_text(surname) not in lists.surnames and not (
            is_unlisted and normalize_text(given) in lists.given_names
        ):
            return given, surname


def generate_pii(rng, kind):
    if kind in TEMPLATES:
        return _fill_template(rng, rng.choice(TEMPLATES[kind]))
    if kind == "email":
        local_part = rng.choice("._-").join(map(normalize_text, generate_name(rng)))
        return (
            f"{local_part}@{rng.choice(['example.com', 'north-wind.example', 'mail.example.org'])}"
        )
    if kind == "name":
        return " ".join(generate_name(rng))
    if kind == "address":
        return _choose_faker(rng, ADDRESS_LOCALES).address().replace("\n", ", ")
    if kind == "birth-date":
        date = _choose_faker(rng, ["en_US"]).date_object(end_datetime=1_100_000_000)
        return date.strftime(rng.choice(DATE_FORMATS))
    return _fill_template(rng, rng.choice(ID_TEMPLATES))


def draw_screenshot(seed, kind):
    """One item of `kind`, in a container of random type, width and font."""
    rng = random.Random(f"{kind} {seed}")
    size, container = rng.randint(15, 26), rng.choice(CONTAINERS)
    font = load_font(rng.choice(FONT_FAMILIES), size)
    width, margin = round(rng.uniform(13, 36) * font.getlength("0")), size
    canvas = Canvas((2 * width + 14 * size, 16 * size), font, rng.uniform(1.2, 1.6))
    before, after = rng.choice(SENTENCES.get(kind, DEFAULT_SENTENCES)).split("{}")
    parts = [before, Pii(kind, generate_pii(rng, kind)), after]
    left, top = 2 * margin, 2 * margin
    if container == "table":
        canvas.write(["12 May 2026"], left, top, 5 * size)
        left += 6 * size + margin // 2
    if container in ("table", "columns"):
        canvas.write(
            ["The order was paid in full and sent the next day"],
            left + width + 2 * margin,
            top,
            width,
        )
    is_link = kind == "email" and rng.random() < 0.5
    bottom = canvas.write(parts, left, top, width, underlines_pii=is_link)
    if container in ("bubble", "table"):
        box = (
            left - margin * 0.7,
            top - margin / 2,
            left + width + margin * 0.7,
            bottom + margin / 2,
        )
        canvas.draw.rounded_rectangle(box, margin * (container == "bubble"), outline=150)
    return canvas


def _generate_values(rng):
    """Map each field of a template to its (kind, text)."""
    (given, surname), (other_given, other_surname) = generate_name(rng), generate_name(rng)
    names = {"name": f"{given} {surname}", "given": given, "surname": surname}
    names |= {"other": f"{other_given} {other_surname}", "other_given": other_given}
    names |= {"other_surname": other_surname, "sender": generate_pii(rng, "name")}
    return {field: ("name", text) for field, text in names.items()} | {
        "title": (None, rng.choice(["Mr", "Mrs", "Ms.", "Dr."])),
        "address": ("address", _choose_faker(rng, ADDRESS_LOCALES).address()),
        "inline_address": ("address", generate_pii(rng, "address")),
        "birth_date": ("birth-date", generate_pii(rng, "birth-date")),
        "id": ("id", generate_pii(rng, "id")),
    }


def _fill_fields(template, values):
    parts = re.split(r"\{(\w+)\}", template)
    parts[1::2] = [Pii(*values[key]) if values[key][0] else values[key][1] for key in parts[1::2]]
    return parts


def draw_document(seed):
    """A letter for an even `seed`, and a form for an odd one."""
    rng = random.Random(seed)
    size = rng.randint(15, 22)
    canvas = Canvas(
        (48 * size, 62 * size), load_font(rng.choice(FONT_FAMILIES), size), rng.uniform(1.2, 1.6)
    )
    (_draw_form if seed % 2 else _draw_letter)(rng, canvas, _generate_values(rng), size)
    return canvas


def _draw_letter(rng, canvas, values, size):
    sentences = rng.sample(LETTER_SENTENCES, 8)
    paragraphs = [
        rng.choice(["Riverside Housing Association", "Northern Mutual Insurance", "City Council"]),
        rng.choice(["{name}\n{address}", "{title} {name}\n{address}"]),
        rng.choice(["18 March 2026", "March 18, 2026"]),
        rng.choice(["Dear {title} {surname},", "Dear {given},", "Dear {name},"]),
        " ".join(sentences[:4]),
        " ".join(sentences[4:]),
        rng.choice(["Yours sincerely,", "Kind regards,", "With thanks,"]),
        "{sender}\n" + rng.choice(["Account Manager", "Head of Customer Service"]),
    ]
    y, width = 2 * size, rng.randint(30, 42) * size
    for paragraph in paragraphs:
        y = canvas.write(_fill_fields(paragraph, values), 3 * size, y, width) + size


def _draw_form(rng, canvas, values, size):
    title = rng.choice(["Membership Application", "PATIENT REGISTRATION FORM", "Change of Details"])
    y = canvas.write([title, "\nPlease complete every section in ink."], 3 * size, size, 40 * size)
    style, is_uppercase = rng.choice(["inline", "table", "stacked"]), rng.random() < 0.2
    if is_uppercase:
        values = {field: (kind, text.upper()) for field, (kind, text) in values.items()}
    for labels, field in rng.sample(FORM_FIELDS, 9):
        label, left, y = rng.choice(labels), 3 * size, y + size
        value = _fill_fields(
            f"{{{field}}}" if isinstance(field, str) else rng.choice(field), values
        )
        if style == "inline":
            y = canvas.write([label, ": ", *value], left, y, 40 * size)
        elif style == "table":
            canvas.write([label], left, y, 14 * size)
            y = canvas.write(value, left + 15 * size, y, 26 * size)
            canvas.draw.line((left, y + size // 3, 44 * size, y + size // 3), 150)
        else:
            top = canvas.write([label], left, y, 40 * size) + size // 2
            y = canvas.write(value, left + size // 2, top, 30 * size)
            canvas.draw.rectangle((left, top - size // 3, 35 * size, y + size // 5), outline=150)
