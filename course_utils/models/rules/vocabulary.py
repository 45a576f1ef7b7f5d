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
btw lol ugh gonna wanna u ur rn lately nowadays supposed meant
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
like: love enjoy prefer preference favourite favorite fave fav adore fan fond obsessed, keen on,
  am into, i into, been into, really into, mad for, mad about, crazy about
dislike: hate detest loathe avoid annoy irritate bother peeve, not bear,
  not like, not enjoy, not stand, not a fan, not keen on,
  not i like, not i stand, not i enjoy, least favourite, least favorite, swore off, swear off
kind: type sort style variety genre
city: live reside based town location home moved relocated headquarters headquartered located
hometown: originally raised, home town, grew up, grow up, come from, am from, i from, native of
born: birth birthplace
birthday: bday dob, date of birth
age: old aged turned, years old, year old
surname: lastname, last name, family name
job: occupation profession career role position employed promoted,
  as a, as an, for a living, for work, line of work
work: office workplace shift
employer: company firm, work for, work at
allergy: allergic intolerant intolerance allergen
language: speak fluent bilingual native, mother tongue
study: learn major degree master masters phd course class lesson practise practice
school: university uni college graduated
diet: dietary restriction requirement
food: eat ate dish meal cuisine snack cook
drink: beverage
colour: color shade painted
car: drive vehicle
bike: bicycle rode cycle ride
team: support club root
hobby: pastime interest, free time, spare time, for fun
exercise: workout gym train fitness, work out
travel: trip holiday vacation visit getaway
flight: fly flew plane airline
commute: transport, get to work, travel to work
wake: alarm, get up
sleep: bed bedtime, fall asleep
remote: wfh remotely, from home
noise: sound loud
photo: photography photograph picture camera shoot
previous: former formerly previously, used to, use to
cancel: unsubscribe
subscribe: subscription membership member
owe: debt
rest: relax unwind
plant: grow garden sow
care: mind sit, look after, looks after, looking after
collect: fetch, pick up, picks up, picking up
advise: recommend suggest advice
build: assemble renovate redo
volunteer: charity donate
surgery: operation
eye: glasses sight vision contacts
tooth: teeth dentist dental
handed: hand lefty
sign: zodiac, star sign
nationality: citizen citizenship
religion: faith believe
party: celebrate celebration
concert: gig
restaurant: cafe diner bistro, eat out
takeaway: takeout delivery
floor: level storey
heating: thermostat boiler radiator
bank: account
insure: insurance insurer policy cover
phone: mobile cell telephone
email: mail, e mail
code: password pin passcode combination combo
postcode: zip, zip code, post code, postal code
height: tall
weight: weigh
pay: payday cost price spend paid bill
salary: earn income wage
fear: afraid scared terrified frightened phobia
medicine: medication pill tablet meds drug prescription
doctor: gp physician dr
film: movie cinema
show: series tv television watch binge binging episode
book: read novel
author: writer
music: listen song band singer musician artist album
house: flat apartment home
rent: lease
meet: met meeting standup
lend: lent borrow loan
teach: taught tutor
run: ran jog
swim: swam
wear: wore dress
win: won
lose: lost
break: broke broken
write: wrote written
give: gave given gift present
fix: repair mend service
expire: renew renewal expiry valid, run out, runs out
quit: stop, gave up, give up
save: saving budget
rubbish: trash garbage bin recycling
wifi: internet network broadband, wi fi
hair: haircut hairdresser barber stylist
shoe: boot trainers sneakers feet
exam: test
hurt: injury injured pain sore sprained ache
plate: registration reg
stay: hotel
shop: buy bought purchase order store supermarket groceries
wedding: married marry anniversary
deadline: due submit, hand in
goal: aim target ambition dream hope
keep: kept leave left store stored put hide hidden
begin: start began kick
finish: end
arrive: land come coming visit
mother: mum mom mummy mommy mama
stepmother: stepmom stepmum
stepfather: stepdad
father: dad daddy papa
grandmother: grandma granny gran nan nana
grandfather: grandpa granddad grandad
child: children kid kiddo
sister: sis
brother: bro
husband: hubby
girlfriend: gf
boyfriend: bf
aunt: auntie
friend: bestie bff buddy pal mate
partner: spouse, other half, married to
boss: manager supervisor supervise, report to
colleague: coworker teammate
neighbour: neighbor, next door
roommate: flatmate housemate, live with
dog: puppy pup
cat: kitten
found: founder established cofounder started
employee: staff employs headcount workforce
ceo: leads led, chief executive
product: make build sell produce manufacture
revenue: sales turnover
"""

# What is a kind of what: a question about a pet is answered by a dog, but not the reverse.
KINDS = """
relative: mother father parent sibling child partner grandmother grandfather grandson granddaughter
  stepmother stepfather
  aunt uncle cousin niece nephew friend boss colleague neighbour roommate
parent: mother father
sibling: sister brother
child: son daughter baby twins toddler boy girl eldest youngest
partner: wife husband girlfriend boyfriend fiance fiancee fiancé fiancée
pet: dog cat rabbit hamster parrot goldfish tortoise turtle horse budgie gecko bunny ferret
dog: labrador beagle poodle terrier spaniel retriever collie corgi dachshund greyhound pug husky
animal: pet otter fox owl elephant penguin dolphin spider snake bird
colour: red orange yellow green blue purple pink brown black white grey gray teal turquoise violet
  indigo silver gold navy maroon beige crimson lilac magenta cyan amber
food: pizza pasta sushi curry ramen noodles rice soup salad steak burger taco dumplings cheese bread
  chocolate cake meat fish seafood egg nuts peanuts olives mushrooms spicy fruit vegetable lasagne
  breakfast lunch dinner dessert diet
fruit: apple banana mango strawberry cherry peach pear grape pineapple
vegetable: broccoli carrot spinach potato tomato onion cabbage sprouts
drink: tea coffee beer wine juice water milk cola whisky gin cocoa lemonade
coffee: latte espresso cappuccino americano mocha
diet: vegetarian vegan pescatarian halal kosher keto gluten
sport: football soccer tennis golf rugby cricket basketball baseball hockey volleyball badminton
  squash swim run cycling ski climb boxing judo karate yoga surf
  bouldering rowing sailing skating netball padel pickleball fencing marathon
exercise: sport jog pilates
hobby: sport instrument game hike knit paint garden bake photography pottery sew collect dance draw
game: chess poker scrabble
instrument: piano guitar violin cello drums flute saxophone trumpet clarinet ukulele bass harp
music: jazz rock pop classical blues metal folk opera techno reggae rap
language: english spanish french german italian portuguese russian chinese mandarin japanese korean
  arabic hindi dutch swedish norwegian polish turkish greek python javascript rust
flower: rose tulip peony lily orchid daisy sunflower
medicine: aspirin ibuprofen insulin inhaler vitamin antihistamine statin
nationality: american british canadian irish scottish welsh australian indian mexican brazilian thai
  swiss czech danish finnish nigerian kenyan filipino latino latina maori kiwi arab asian african
condition: asthma diabetes diabetic migraine arthritis eczema diagnosed
subject: maths math physics chemistry biology history geography economics law philosophy art
sign: aries taurus gemini leo virgo libra scorpio sagittarius capricorn aquarius pisces
religion: christian muslim jewish hindu buddhist catholic sikh atheist mormon protestant pagan
photo: canon nikon fujifilm leica
country: france spain italy germany japan china india canada brazil mexico portugal greece ireland
  australia usa uk england scotland poland norway sweden egypt kenya nigeria vietnam thailand peru
herb: basil mint coriander cilantro parsley dill
furniture: sofa couch desk table chair
room: kitchen bedroom bathroom garage hallway attic basement
season: spring summer autumn fall winter
job: nurse doctor teacher engineer developer programmer designer lawyer accountant chef student
  scientist analyst architect writer dentist pilot electrician plumber pharmacist librarian vet
  journalist consultant mechanic carpenter photographer researcher paramedic baker driver retired
car: toyota honda ford volvo tesla bmw audi volkswagen subaru mazda nissan kia hyundai skoda fiat
phone: iphone android pixel samsung
computer: laptop macbook thinkpad desktop
commute: bus train tram subway metro bike walk car ferry
city: address
address: street road avenue lane
day: monday tuesday wednesday thursday friday saturday sunday weekend weekday today tomorrow
weekend: saturday sunday
month: january february march april may june july august september october november december
time: day month season morning afternoon evening night tonight noon midnight week year hour minute
  clock christmas easter before after ago daily weekly monthly yesterday pm
morning: breakfast
evening: night tonight dinner pm
night: evening bedtime
number: one two three four five six seven eight nine ten eleven twelve twenty thirty hundred twice
"""

# What hints at a subject without naming it. It is enough for a guess, not for an answer.
HINTS = """
medicine: take mg dose
condition: suffer
sport: like play
hobby: like play study
instrument: play study
game: play
team: like follow
job: work employer teach freelance promoted
employer: work job joined hired
address: city
city: house
hometown: born
born: hometown
birthday: age
school: study
study: school
allergy: react rash sick
diet: food
travel: flight booked heading
pet: adopted rescue
podcast: listen
country: city hometown born travel
book: author
film: show
"""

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
SORTS = """
colour food drink sport instrument music language season animal film book show car team city hobby
game job
"""

# What follows "I'm" when it is not a name. Most others give themselves away by their ending.
STATES = """
fine ok okay sure back home well ill sick sad glad happy busy hungry thirsty angry sorry ready
sleepy hot cold free single poor rich short deaf blind shy lazy alone away lost done broke unwell
upset great awake asleep pregnant fit bald blond blonde young tidy messy clumsy smart human gay
straight curious colourblind colorblind coeliac celiac sober teetotal
"""
