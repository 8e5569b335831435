//! A hint gives the form that works: put in place of the slip, it loads.

use sidle_format::{Diagnostics, Loader, MemoryFiles, Stream};

/// A behaviour's fields with `@` for the term under test.
const WHEN: &str = "rules: [(when: @, do: [Despawn])]";
const DO: &str = "rules: [(when: Moved, do: [@])]";
const HEADING: &str = "move: Step(speed: 1, heading: @)";

fn load(fields: &str, term: &str) -> Result<(), Diagnostics> {
    let fields = fields.replace('@', term);
    let level = format!(
        r#"(map: ["a."], legend: {{'a': (behaviour: "a")}}, behaviours: {{
            "arrow": (tags: ["Sharp"]),
            "a": (params: {{"hp": 3}}, states: {{"calm": (), "angry": ()}}, {fields}),
        }})"#
    );
    Loader::new(MemoryFiles::default().with("level.ron", level)).level("level.ron").map(drop)
}

fn hint(fields: &str, slip: &str) -> String {
    let errors = load(fields, slip).expect_err(slip);
    errors.into_iter().next().unwrap().hint.unwrap_or_default()
}

/// Each line is a slip, `=>`, and the form that its hint must end with.
#[track_caller]
fn assert_forms(fields: &str, cases: &str) {
    let mut wrong = Vec::new();
    for (slip, form) in cases.lines().map(|line| line.trim().split_once(" => ").unwrap()) {
        let hint = hint(fields, slip);
        if hint.rsplit_once("write ").map(|(_, form)| form.trim_matches('`')) != Some(form) {
            wrong.push(format!("{slip}: {hint}"));
        }
        load(fields, form).unwrap();
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn conditions_of_other_languages() {
    assert_forms(
        WHEN,
        r#"And(Moved, Blocked) => All([Moved, Blocked])
        And([Moved, Blocked]) => All([Moved, Blocked])
        Or(Moved, Blocked) => Any([Moved, Blocked])
        None([Moved, Blocked]) => Not(Any([Moved, Blocked]))
        [Moved, Blocked] => All([Moved, Blocked])
        Near(3) => Within(range: 3)
        Near(Player, 3) => Within(of: Player, range: 3)
        CanSee(Player) => Sees(range: 1, of: Player)
        Wait(2) => After(2)
        Hit("wall") => Touches("wall")
        Random(0.5) => Chance(0.5)
        true => Always
        Equals("hp", 0) => All([AtLeast("hp", 0), AtLeast(0, "hp")])"#,
    );
}

#[test]
fn opposites_that_are_spelt_alike() {
    assert_forms(
        WHEN,
        r#"AtMost("hp", 0) => AtLeast(0, "hp")
        AtMost(Count("enemy"), 2) => AtLeast(2, Count("enemy"))
        LessThan("hp", 2) => Not(AtLeast("hp", 2))
        Unblocked => Not(Blocked)
        NotMoved => Not(Moved)
        !Blocked => Not(Blocked)
        CantReach(Player) => Not(CanReach(Player))
        Without(range: 3) => Not(Within(range: 3))
        Unseen(3) => Not(Sees(range: 3))
        Never => Not(Always)
        Before(2) => Not(After(2))"#,
    );
    let unanswerable = [
        (WHEN, "Xor([Moved, Blocked])"),
        (WHEN, "AtMost(3)"),
        (DO, r#"Unset("hp", 1)"#),
        (HEADING, r#"Toward(Farthest("enemy"))"#),
        (HEADING, "LastFree([Left, Right])"),
        ("body: Ball, move: Force(force: 1, @)", "min_speed: 1"),
    ];
    for (fields, slip) in unanswerable {
        let hint = hint(fields, slip);
        assert!(hint.starts_with("the choices are"), "{slip}: {hint}");
    }
}

#[test]
fn arguments_with_and_without_names() {
    assert_forms(
        WHEN,
        r#"Within(3) => Within(range: 3)
        Within("hp") => Within(range: "hp")
        Within(3, Home) => Within(range: 3, of: Home)
        Within("enemy", 3) => Within(of: Nearest("enemy"), range: 3)
        Within(range: 3, Home) => Within(range: 3, of: Home)
        Sees(5, 90) => Sees(range: 5, arc: 90)
        Sees("player") => Sees(range: 1, of: Player)
        InBox(2, 1) => InBox(x: 2, y: 1)
        After(seconds: 2) => After(2)
        Touches(tag: "wall") => Touches("wall")
        CanReach(target: Player) => CanReach(Player)"#,
    );
    assert_forms(
        DO,
        r#"Spawn("arrow") => Spawn(behaviour: "arrow")
        Spawn(arrow) => Spawn(behaviour: "arrow")
        Spawn("arrow", Left) => Spawn(behaviour: "arrow", facing: Left)
        Add(param: "hp", by: 1) => Add("hp", 1)
        Teleport(1, 0) => Teleport(Cell(1, 0))"#,
    );
    assert_forms("move: @", "Step(3, North) => Step(speed: 3, heading: North)");
    assert_forms("rules: [@]", "(Blocked, [Despawn]) => (when: Blocked, do: [Despawn])");
}

#[test]
fn brackets() {
    assert_forms(
        WHEN,
        r#"All(Moved, Blocked) => All([Moved, Blocked])
        Any[Moved, Blocked] => Any([Moved, Blocked])
        InState("calm") => InState(["calm"])
        Touches("wall", "enemy") => Any([Touches("wall"), Touches("enemy")])
        Touches(["wall", "enemy"]) => Any([Touches("wall"), Touches("enemy")])
        Blocked() => Blocked
        Not Blocked => Not(Blocked)
        After => After(1)
        Within => Within(range: 1)"#,
    );
    assert_forms("rules: [(when: Moved, do: @)]", "Turn(Left) => [Turn(Left)]");
    assert_forms("rules: @", "(when: Moved, do: [Win]) => [(when: Moved, do: [Win])]");
    assert_forms("move: @", "Step { speed: 3 } => Step(speed: 3)");
    assert_forms("shared: @", r#"(score: 0, lives: 3) => {"score": 0, "lives": 3}"#);
}

#[test]
fn quotes() {
    assert_forms(WHEN, r#""Blocked" => Blocked"#);
    assert_forms(HEADING, r#""north" => North"#);
    assert_forms(
        "move: Step(speed: 1, heading: Toward(@))",
        r#""player" => Player
        "food" => Nearest("food")
        (1, 0) => Cell(1, 0)"#,
    );
    assert_forms(
        "rules: [(when: Touches(@))]",
        r#"Food => "food"
        sharp => "Sharp"
        'wall' => "wall""#,
    );
    assert_forms("rules: [(when: Moved, goto: @)]", r#"Angry => "angry""#);
    assert_forms("move: Step(speed: @)", r#"hp => "hp""#);
    assert_forms("move: Step(@)", r#""speed": 3 => speed: 3"#);
    assert_forms("look: (glyph: @)", r#""z" => 'z'"#);
    assert_forms("look: (hidden: @)", "True => true");
}

#[test]
fn a_direction_or_a_key_is_no_button() {
    assert_forms(WHEN, r#"Pressed(Space) => Pressed("action")"#);
    assert_forms("rules: [(when: Pressed(@))]", r#"Fire => "fire""#);
    for slip in ["Pressed(East)", "Pressed(east)"] {
        let hint = hint(WHEN, slip);
        assert!(hint.contains("`Input`") && !hint.to_lowercase().contains("\"east\""), "{hint}");
    }
}

#[test]
fn a_unit_that_cannot_be_dropped_is_converted() {
    assert_forms("rules: [(when: After(@))]", "500ms => 0.5");
    assert_forms("rules: [(when: Chance(@))]", "25% => 0.25");
}

#[test]
fn words_of_another_kind() {
    assert_forms(
        HEADING,
        r#"Player => Toward(Player)
        Chase => Path(Player)
        Chase(Home) => Path(Home)
        Avoid(Player) => Away(Player)
        Up => North"#,
    );
    assert_forms(
        "move: @",
        r#"Chase(Player) => Step(speed: 4, heading: Path(Player))
        Wander => Step(speed: 4, heading: Wander)
        Walk(speed: 2) => Step(speed: 2)
        Wait => Stand"#,
    );
    assert_forms(
        "move: @, body: Ball",
        "Toward(Player) => Velocity(speed: 4, heading: Toward(Player))",
    );
    assert_forms("script: [@]", "Wait(2) => (until: After(2))\nTurn(Left) => (do: [Turn(Left)])");
    assert!(hint("@", "speed: 3").contains("`move: Step(speed: 4)`"));
    assert_forms(
        DO,
        r#"Turn(North) => Face(North)
        TurnLeft => Turn(Left)
        Die => Despawn
        Shoot("arrow") => Spawn(behaviour: "arrow")
        Subtract("hp", 1) => Add("hp", -1)
        Shrink(2) => Grow(-2)"#,
    );
    assert!(hint(DO, r#"Goto("angry")"#).contains("`goto: "));
    assert!(hint(DO, "Wait(1)").contains("`script`"));
}

#[test]
fn a_misspelling_gets_its_word_and_any_other_mend_that_it_needs() {
    assert_eq!(hint(WHEN, "Withn(range: 3)"), "did you mean `Within`?");
    assert_eq!(hint(WHEN, "Within(distance: 3)"), "did you mean `range`?");
    assert_eq!(hint("rules: [(@: Moved)]", "if"), "did you mean `when`?");
    assert_forms(WHEN, "Withn(3) => Within(range: 3)");
    assert_forms("rules: [(when: Moved, @)]", "action: Despawn => do: [Despawn]");
}

#[test]
fn a_later_slip_does_not_spoil_the_hint_for_the_first() {
    assert_eq!(hint("rules: [(when: @, do: [Explode])]", "Near(3)"), "write `Within(range: 3)`");
}

#[test]
fn no_jumble_of_tokens_makes_the_search_for_a_hint_panic() {
    let tokens = r#"( ) ( ) [ ] { } , , : = ! é "" "é" 'a' ' 3 -1 hp range And Near AtMost Within Touches
        Not Blocked Player Spawn Chase Toward Turn Wait Some r#a"#;
    let tokens = Vec::from_iter(tokens.split_whitespace());
    let mut stream = Stream::new(0, "jumble", 0);
    let mut hinted = 0;
    for fields in [WHEN, DO, HEADING, "@", "script: [@]"].into_iter().cycle().take(3000) {
        let mut pick = || tokens[stream.below(tokens.len())];
        let jumble = format!("{}({} {}{}){}", pick(), pick(), pick(), pick(), pick());
        let errors = load(fields, &jumble).err().into_iter().flatten();
        hinted += errors.filter(|error| error.hint.is_some()).count();
    }
    assert!(hinted > 1000, "{hinted}");
}

#[test]
fn a_formula_without_its_quotes() {
    assert_forms(WHEN, r#"hp <= 0 => Is("hp <= 0")"#);
    assert_forms(
        "rules: [(when: Is(@))]",
        r#"hp <= 0 => "hp <= 0"
        distance(Nearest("enemy")) => "distance(Nearest('enemy'))""#,
    );
    assert_forms(
        "move: Step(speed: @)",
        r#"3 + hp => "3 + hp"
        roll(1, 4) => "roll(1, 4)""#,
    );
}
