//! Words that designers bring from elsewhere, and how the language says the same.

use super::term::Term;

/// Lower-case words, and a form for them. In a form, `$*` is all the arguments, and `$1` and `$2`
/// are the values of the first two. A word may be in several rows: the parser picks the one that fits.
const WORDS: &[(&str, &str)] = &[
    // Conditions.
    ("and both allof", "All($*)"),
    ("or either anyof", "Any($*)"),
    ("nor neither none noneof", "Not(Any($*))"),
    ("unless", "Not($1)"),
    ("never false", "Not(Always)"),
    ("true", "Always"),
    ("atmost nomorethan", "AtLeast($2, $1)"),
    ("less lessthan below under fewer fewerthan", "Not(AtLeast($1, $2))"),
    ("more morethan greater greaterthan above over", "Not(AtLeast($2, $1))"),
    ("equal equals eq exactly", "All([AtLeast($1, $2), AtLeast($2, $1)])"),
    ("near nearby close closeto inrange distance", "Within($*)"),
    ("far farfrom beyond outside without outofrange", "Not(Within($*))"),
    ("cansee see visible insight lineofsight", "Sees($*)"),
    ("unseen cantsee cannotsee", "Not(Sees($*))"),
    ("wait delay timer timeout elapsed seconds sleep", "After($*)"),
    ("before", "Not(After($*))"),
    ("hit hits collides collide collision overlaps bumps", "Touches($*)"),
    ("stuck hitwall hitswall", "Blocked"),
    ("stopped still idle", "Not(Moved)"),
    ("moving move", "Moved"),
    ("done ended", "Finished"),
    ("reached", "Arrived"),
    ("random probability maybe", "Chance($1)"),
    ("hears heard received onsignal", "Signal($*)"),
    ("key button press keydown", "Pressed($*)"),
    ("state", "InState($*)"),
    ("edge offscreen outofbounds", "AtEdge"),
    ("onground onfloor landed", "Grounded"),
    ("once", "Becomes($1)"),
    // Headings.
    ("up", "North"),
    ("down", "South"),
    ("backward backwards reverse around behind", "Back"),
    ("straight ahead", "Forward"),
    ("chase follow hunt pursue pathfind goto moveto", "Path($*)"),
    ("seek approach to", "Toward($*)"),
    ("avoid evade retreat awayfrom", "Away($*)"),
    ("escape runaway", "Flee($*)"),
    ("circle", "Orbit($*)"),
    ("roam", "Wander"),
    ("keys keyboard stick joystick", "Input"),
    ("or any", "FirstFree($*)"),
    // Targets.
    ("self this myself", "Me"),
    ("hero", "Player"),
    ("owner spawner creator master", "Parent"),
    ("attacker collider other", "Toucher($1)"),
    ("enemy", "Nearest(\"enemy\")"),
    ("near closest tag tagged", "Nearest($1)"),
    ("point position at", "Cell($1, $2)"),
    ("start origin spawn", "Home"),
    // Moves and stages.
    ("wait idle still stop stay none", "Stand"),
    ("walk run move go", "$move(speed: 4)"),
    ("walk run move go", "$move($*)"),
    ("wait delay sleep pause", "(until: After($*))"),
    ("stick pin ride follow", "Attach($*)"),
    // Actions.
    ("knockback throw push shove", "Knock($*)"),
    ("die destroy kill remove delete", "Despawn"),
    ("shoot fire create summon", "Spawn($*)"),
    ("send broadcast signal", "Emit($*)"),
    ("send notify message", "Tell($*)"),
    ("sub subtract decrease decrement", "Add($1, -$2)"),
    ("sub subtract decrease decrement", "Add($1, -1)"),
    ("increase increment", "Add($1, $2)"),
    ("increase increment", "Add($1, 1)"),
    ("shrink", "Grow(-$1)"),
    ("turnleft", "Turn(Left)"),
    ("turnright", "Turn(Right)"),
    ("turnback turnaround reverse bounce flip", "Turn(Back)"),
    ("rotate", "Turn($*)"),
    ("look lookat aim", "Face($*)"),
    ("warp moveto", "Teleport($*)"),
    ("gameover fail lost", "Lose"),
    ("victory won", "Win"),
    // Outcomes.
    ("win victory", "Won"),
    ("lose gameover", "Lost"),
];

/// Lower-case names of fields, and the field that each stands for.
const FIELDS: &[(&str, &str)] = &[
    ("if on condition trigger", "when"),
    ("then action actions", "do"),
    ("state next to", "goto"),
    ("when", "until"),
    ("on_enter do", "enter"),
    ("distance radius within", "range"),
    ("target to from", "of"),
    ("direction dir", "heading"),
    ("direction dir heading", "facing"),
    ("angle fov", "arc"),
    ("position pos cell", "at"),
    ("type kind", "behaviour"),
    ("parent base inherits", "extends"),
    ("initial initial_state first default state", "start"),
    ("max most capacity slots", "limit"),
    ("vars variables parameters", "params"),
    ("size", "radius"),
    ("path waypoints", "route"),
    ("owner", "parent"),
    ("weight", "mass"),
];

/// Words with no form of their own, which are spelt nearly like one that means something else.
const FALSE_FRIENDS: &str = "xor nand while released reset inward outward";

/// What a designer may take for a button's name.
const KEYS: &str = "north northeast east southeast south southwest west northwest up down left right \
    w a s d space spacebar enter";

/// What may stand before a condition to deny it.
const NEGATIONS: [&str; 8] = ["!", "not", "no", "un", "cant", "cannot", "isnt", "doesnt"];

/// Whether a word has a meaning of its own, and so is no misspelling.
pub(in crate::text) fn is_synonym(word: &str) -> bool {
    lists(FALSE_FRIENDS, word) || meanings(WORDS, word).next().is_some()
}

/// Whether a bare word after `goto` asks for the state before.
pub(super) fn means_previous(word: &str) -> bool {
    lists("previous prev previousstate back last return resume pop", word)
}

/// Whether a word names a direction or a key.
pub(super) fn is_key(word: &str) -> bool {
    lists(KEYS, word)
}

/// What a term may mean. `movement` is the move that suits the actor.
pub(super) fn forms(term: &Term, movement: &str) -> Vec<String> {
    let values = term.values();
    let fits = |form: &&str| {
        let used = ["$1", "$2"].iter().filter(|slot| form.contains(**slot)).count();
        form.contains("$*") || used == values.len()
    };
    let fill = |form: &str| {
        let value = |index: usize| values.get(index).copied().unwrap_or_default();
        let mut parts = form.split('$');
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |text, part| match part.split_at(1) {
            ("*", rest) => text + term.inside() + rest,
            ("1", rest) => text + value(0) + rest,
            ("2", rest) => text + value(1) + rest,
            _ => text + &part.replacen("move", movement, 1),
        })
    };
    meanings(WORDS, term.word).filter(fits).map(fill).collect()
}

/// The fields that a name may stand for.
pub(super) fn fields(name: &str) -> impl Iterator<Item = &'static str> {
    meanings(FIELDS, name)
}

/// The one of `words` that `word` denies, as `Unblocked` does `Blocked`.
pub(super) fn denied(word: &str, words: &[&'static str]) -> Option<&'static str> {
    let word = word.to_lowercase();
    let mut rests = NEGATIONS.iter().filter_map(|negation| word.strip_prefix(negation));
    let is_spelt = |word: &str, rest| {
        word.eq_ignore_ascii_case(rest) || word.trim_start_matches("Can").eq_ignore_ascii_case(rest)
    };
    rests.find_map(|rest| words.iter().copied().find(|word| is_spelt(word, rest)))
}

fn meanings(table: &'static [(&str, &str)], word: &str) -> impl Iterator<Item = &'static str> {
    table.iter().filter(move |(words, _)| lists(words, word)).map(|(_, meaning)| *meaning)
}

fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}
