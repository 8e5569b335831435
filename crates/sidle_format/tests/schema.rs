//! The schema is what the types that read files accept, and the syntax tree keeps what a slip leaves.

use sidle_format::schema::{Form, NameKind, Role, Shape};
use sidle_format::{FileKind, Source, Word};

/// Each shape that a file can have, with the way to it.
fn all_shapes() -> Vec<(String, Shape)> {
    let kinds = [FileKind::Behaviour, FileKind::Level, FileKind::Replay];
    let mut waiting = Vec::from(kinds.map(|kind| (format!("{kind:?}"), Shape::of_file(kind))));
    let mut found: Vec<(String, Shape)> = Vec::new();
    while let Some((way, shape)) = waiting.pop() {
        if found.iter().any(|(_, known)| *known == shape) {
            continue;
        }
        let parts = match shape.form() {
            Form::Words(_, words) => {
                words.iter().filter_map(|it| Some((it.name, it.arguments?))).collect()
            }
            Form::List(item) => vec![("item", *item)],
            Form::Table(a, b) | Form::Either(a, b) => vec![("0", *a), ("1", *b)],
            _ => shape.fields().iter().map(|field| (field.name, field.shape)).collect(),
        };
        waiting.extend(parts.into_iter().map(|(name, part)| (format!("{way}.{name}"), part)));
        found.push((way, shape));
    }
    found
}

#[test]
fn every_part_of_every_file_has_a_form() {
    for (way, shape) in all_shapes() {
        assert!(*shape.form() != Form::Unknown, "describe the type of {way} in schema/trace.rs");
    }
}

#[test]
fn every_word_has_its_entry_and_the_fields_that_its_signature_shows() {
    let shapes = all_shapes();
    for (kind, words) in Word::BY_KIND {
        let is_kind = |shape: &Shape| matches!(shape.form(), Form::Words(name, _) if *name == kind);
        let shape = shapes.iter().map(|(_, shape)| *shape).find(is_kind).unwrap();
        for word in words {
            let variant = shape.variant(word.name).unwrap();
            assert_eq!(variant.word, Some(word));
            assert!(variant.arguments.is_some() || word.arguments().is_empty(), "{word:?}");
            let Some(Form::Fields(_, fields)) = variant.arguments.map(Shape::form) else {
                continue;
            };
            // The manual says of all moves at once that they take `face`.
            for field in fields.iter().filter(|it| it.alias_of.is_none() && it.name != "face") {
                assert!(word.signature.contains(&format!("{}:", field.name)), "{field:?}");
            }
        }
    }
}

#[test]
fn fields_know_their_needs_their_spellings_and_their_names() {
    let Form::List(actor) = Shape::of_file(FileKind::Level).field("actors").unwrap().shape.form()
    else {
        panic!()
    };
    let field = |name| actor.field(name).unwrap();
    assert!(field("behaviour").is_required && !field("at").is_required);
    assert_eq!(
        (field("behavior").alias_of, field("behaviour").alias_of),
        (Some("behaviour"), None)
    );
    assert_eq!(*field("name").shape.form(), Form::Name(Role::Declares(NameKind::Actor)));
    assert_eq!(*field("state").shape.form(), Form::Name(Role::Uses(NameKind::State)));
}

#[test]
fn a_slip_costs_none_of_the_fields_after_it() {
    for slip in [
        "move: ",
        "move: ,",
        "move: Step(speed: 4,",
        "move: Step(speed: 4)),",
        "move: Step(speed: 4],",
        "move: Step(heading: FirstFree([Left, ",
        "move: Step(speed: \"2 * (hp),",
        "move: Step(speed: 4)",
    ] {
        let source =
            Source::new("a.ron", format!("(\n    {slip}\n    tags: [\"a\"],\n    tail: 1,\n)"));
        let keys = Vec::from_iter(source.syntax().top().unwrap().children().map(|it| it.key()));
        assert_eq!(keys, ["move", "tags", "tail"].map(Some), "{slip}");
    }
}

#[test]
fn any_depth_of_brackets_has_a_tree() {
    let source = Source::new("a.ron", "[(".repeat(200_000) + &"}".repeat(200_000));
    assert_eq!(source.syntax().descendants().count(), 400_000);
}
