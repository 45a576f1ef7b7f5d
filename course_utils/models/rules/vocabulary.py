"""The everyday English that the offline model knows. Any other word matches only itself."""

# Words that say nothing about what a sentence is about.
FILLER = """
a about actually again all already also always am an and any anything anyway are around as at be
been being both but by can could currently d did do does doing don doesn didn each either else ever
every everything exactly for from generally had has have having he her here hers him his how i if in
into is isn it its just know ll m many me mention might mine mostly much must my myself never no
normally not now of off often on once only or our out over please quite re really recall remember
remind s said say she should so some something still t tell than that the their them then there
these they thing this those to told too typically up us user usually ve very was we were what when
where which who whom whose why will with would you your
btw lol ugh gonna wanna u ur rn lately nowadays supposed meant most
"""

# Words too general to show, alone, that two sentences are about the same thing.
GENERAL = """
name like number kind time day date month year week go get take use make need want keep put own new
next last long usual main current best little big older younger appointment code brand size plan
place good morning evening night regular person people see come start far early late stuff
appt first find give try set choose pick decide happen
"""

# Words that stand in for each other. A phrase counts as its line's first word.
SYNONYMS = """
name: called named nickname, go by, known as
like: love enjoy prefer preference favourite favorite fave fav adore fan fond, am into, i into
dislike: hate detest, not like, not enjoy, not stand, not a fan, not i like
kind: type sort style genre
city: live reside based town location home moved relocated headquartered located
hometown: originally, home town, grew up, grow up, come from, am from, i from
birthday: bday dob, date of birth
age: old aged turned, years old, year old
surname: lastname, last name, family name
job: occupation profession career unemployed, work as, works as, for a living, for work
employer: company firm, work for, work at
allergy: allergic intolerant
language: speak fluent, mother tongue
study: learn major degree course class
school: university uni college graduated
food: eat ate dish meal cuisine snack
colour: color
car: drive vehicle
team: support club
hobby: pastime interest, free time, spare time, for fun
travel: trip holiday vacation visit
code: password pin
phone: mobile telephone
email: mail, e mail
height: tall
fear: afraid scared terrified phobia
film: movie
show: series tv television watch
book: read novel
music: listen song band singer
house: flat apartment home
marry: wedding divorced
mother: mum mom mama
father: dad
grandmother: grandma granny
grandfather: grandpa grandad
child: children kid
boss: manager
employee: staff employs
flight: fly flew flown plane
medicine: medication pill tablet meds prescription
birth: born birthplace
shop: buy bought store groceries
exercise: workout gym, work out
wake: alarm, get up
"""

# What is a kind of what: a question about a pet is answered by a dog, but not the reverse.
KINDS = """
relative: parent sibling child partner grandmother grandfather aunt uncle cousin niece nephew friend
  boss colleague neighbour neighbor roommate
parent: mother father
sibling: sister brother
child: son daughter baby twins boy girl
partner: wife husband spouse girlfriend boyfriend gf bf fiance fiancee
pet: dog puppy cat kitten rabbit hamster parrot goldfish tortoise turtle horse
dog: labrador beagle poodle terrier spaniel retriever collie
animal: pet otter fox owl elephant penguin dolphin spider snake bird
colour: red orange yellow green blue purple pink brown black white grey gray teal turquoise violet
food: pizza pasta sushi curry ramen noodles rice soup salad steak burger taco dumplings cheese bread
  chocolate cake meat fish seafood egg nuts peanuts olives mushrooms spicy fruit vegetable diet
drink: tea coffee latte espresso beer wine juice water milk cola
diet: vegetarian vegan pescatarian halal kosher keto gluten
sport: football soccer tennis golf rugby cricket basketball baseball hockey volleyball badminton
  swim run cycling ski climb boxing yoga surf
hobby: sport instrument game hike knit paint garden bake photography pottery sew collect dance draw
game: chess poker scrabble
instrument: piano guitar violin cello drums flute saxophone trumpet clarinet ukulele bass
music: jazz rock pop classical blues metal folk opera techno reggae rap
language: english spanish french german italian portuguese russian chinese mandarin japanese korean
  arabic hindi dutch swedish norwegian polish turkish greek python javascript rust
nationality: american british canadian irish scottish welsh australian indian mexican brazilian thai
  swiss czech danish finnish nigerian kenyan filipino latino latina maori kiwi arab asian african
religion: christian muslim jewish hindu buddhist catholic sikh atheist mormon protestant pagan
subject: maths math physics chemistry biology history geography economics law philosophy art
season: spring summer autumn fall winter
job: nurse doctor teacher engineer developer programmer designer lawyer accountant chef student
  scientist analyst architect writer dentist pilot electrician plumber librarian driver retired
car: toyota honda ford volvo tesla bmw audi volkswagen
city: address
address: street road avenue lane
day: monday tuesday wednesday thursday friday saturday sunday weekend weekday today tomorrow
month: january february march april may june july august september october november december
time: day month season morning afternoon evening night tonight noon midnight week year hour minute
  clock before after ago daily weekly monthly yesterday pm
number: one two three four five six seven eight nine ten eleven twelve twenty thirty hundred twice
"""

# What hints at a subject without naming it. It is enough for a guess, not for an answer.
HINTS = {
    "job": r"\b(?:i?'?m|am|is|was|are|be|as) an? |\bwork|^i (?:teach|sell|own|run an?) ",
    "employer": r"\b(?:i?'?m|am|is) an? |\bwork|\bjob\b",
    "team": r"\bfan\b",
    "hobby": r"^i (?:\w+ly )?(?:like|love|enjoy|play) ",
    "hometown": r"\b(?:born|raised)\b",
}

# One spelling for a key, since it has to be found again letter for letter.
SPELLINGS = {
    "favorite": "favourite", "fav": "favourite", "fave": "favourite", "color": "colour",
    "bday": "birthday", "mom": "mum", "neighbor": "neighbour",
}  # fmt: skip

# "I like tea" is filed under its sort, where "What drink do I like?" will look for it.
FILED_BY_SORT = "colour drink food sport instrument music season animal game"

# A question that asks for one of these is answered only by a memory that has it.
ATTRIBUTES = "city hometown age birthday surname job employer allergy colour phone email address"

# These exclude each other: a memory about a drink does not answer a question about a film.
SORTS = "colour food drink sport instrument music language season animal film book show car team"

# What follows "I'm" when it is not a name. Most others give themselves away by their ending.
STATES = """
fine ok okay sure back well ill sick sad glad happy busy hungry thirsty angry sorry ready sleepy hot
cold free single poor rich deaf blind shy lazy alone away lost done upset great pregnant gay
"""
