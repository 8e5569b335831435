//! Each word's description: its line of the manual, its children and its effects.

use sidle_format::{Access, Behaviour, Formula, Loader, MemoryFiles, Node, Varies, Word};

fn behaviour(fields: &str) -> Behaviour {
    let text = format!(
        r#"(map: ["a"], legend: {{ 'a': (behaviour: "a") }},
            behaviours: {{ "a": (params: {{ "own": 1 }}, shared: {{ "all": 1 }}, {fields}) }})"#
    );
    let level = Loader::new(MemoryFiles::default().with("a.ron", text)).level("a.ron");
    let level = level.unwrap_or_else(|errors| panic!("{errors}"));
    level.catalog()[level.catalog().behaviour_named("a").unwrap()].clone()
}

/// Words with the same meaning share a row.
fn table(words: &[Word]) -> Vec<String> {
    let row = |words: &[Word]| {
        let signatures: Vec<_> = words.iter().map(|word| format!("`{}`", word.signature)).collect();
        format!("| {} | {} |", signatures.join(", "), words[0].manual())
    };
    words.chunk_by(|a, b| a.manual() == b.manual()).map(row).collect()
}

#[test]
fn the_manuals_tables_are_the_words_own_descriptions() {
    let manual = include_str!("../../../docs/language.md");
    for (kind, words) in Word::BY_KIND.into_iter().chain([("In a formula", Formula::WORDS)]) {
        let is_header = |rows: &[&str]| {
            rows[0].starts_with(&format!("| {kind} |")) && rows[1].starts_with("|-")
        };
        let lines = Vec::from_iter(manual.lines());
        let rows = manual.lines().skip(lines.windows(2).position(is_header).unwrap() + 2);
        let rows: Vec<_> = rows.take_while(|line| line.starts_with('|')).collect();
        let table = table(words);
        assert!(
            rows == table,
            "by the doc comments of `{kind}`, its table in docs/language.md should be:\n{}",
            table.join("\n")
        );
        for word in words {
            assert_eq!(word.signature.split('(').next(), Some(word.name));
        }
    }
}

#[test]
fn every_node_of_the_built_in_behaviours_is_found_where_it_is_written() {
    let mut found = 0;
    for (name, _) in sidle_behaviours::FILES {
        let mut level = Loader::new(MemoryFiles::default()).empty_level("", 60);
        let id = level.catalog_mut().require(name).unwrap();
        for (node, place) in level.catalog()[id].nodes() {
            let text = match node {
                Node::Tag(tag) => &tag.text,
                Node::Signal(signal) => &signal.text,
                Node::State(state) => &state.text,
                Node::Assigned(param) => &param.text,
                Node::Spawned(behaviour) => &behaviour.text,
                _ => continue,
            };
            // A formula has single quotes.
            assert_eq!(place.text().replace('\'', "\""), format!("{text:?}"), "{place}");
            found += 1;
        }
    }
    assert!(found > 50, "{found}");
}

#[test]
fn effects_come_from_any_depth() {
    let behaviour = behaviour(
        r#"move: Step(speed: 1, heading: FirstFree([If(
               Not(Within(range: "all", of: Ahead(of: Nearest("bait"), by: 1))), North, Random)])),
           rules: [(when: Always, do: [Set("own", 2)])]"#,
    );
    let effects = behaviour.moves().next().unwrap().effects();
    assert!(effects.reads.contains(Access::SHARED | Access::TAGGED | Access::DRAWS));
    assert!(!effects.reads(Access::PARAMS | Access::INPUT | Access::CLOCK));
    assert_eq!(behaviour.rules[0].action_effects().writes, Access::PARAMS);
    assert_eq!(behaviour.uses.effects, effects | behaviour.rules[0].action_effects());
}

#[test]
fn a_condition_varies_as_often_as_what_it_reads() {
    let cases = [
        ("AtLeast(2, 1)", Varies::Never),
        (r#"AtLeast("own", 1)"#, Varies::WithOwnParams),
        (r#"AtLeast("own", "all")"#, Varies::WithSharedParams),
        (r#"AtLeast(Count("enemy"), 1)"#, Varies::EachTick),
        ("Not(Chance(0.5))", Varies::EachRead),
    ];
    for (condition, varies) in cases {
        let behaviour = behaviour(&format!("rules: [(when: {condition})]"));
        assert_eq!(behaviour.rules[0].when.effects().varies(), varies, "{condition}");
    }
}
