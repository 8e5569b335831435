//! What formulas come to, and that no text at all makes the parser panic.

use sidle_format::{
    Access, Condition, Diagnostics, Loader, MemoryFiles, Number, Stream, Value, Variable, Varies,
    limits, sin_cos_degrees,
};

/// Linked in a behaviour whose `a` is 0.1, whose `b` is 3, and whose `zero` is 0.
fn linked(formula: &str) -> Result<Value, Diagnostics> {
    let text = format!(
        r#"(map: ["a"], tick_rate: 60, legend: {{ 'a': (behaviour: "a") }}, behaviours: {{ "a": (
            params: {{ "a": 0.1, "b": 3, "zero": 0 }}, rules: [(when: Is({formula:?}))],
        ) }})"#
    );
    let level = Loader::new(MemoryFiles::default().with("a.ron", text)).level("a.ron")?;
    let behaviour = &level.catalog()[level.catalog().behaviour_named("a").unwrap()];
    let Condition::Is(value) = &behaviour.rules[0].when else { unreachable!() };
    Ok(value.clone())
}

fn number(value: f64) -> Number {
    Number::from_f64(value).unwrap()
}

/// It must come to the same when it is worked out at load, and when it is worked out in play.
#[track_caller]
fn gives(formula: &str, expected: f64) {
    let in_play = linked(formula).unwrap().get(&[0.1, 3.0, 0.0].map(number), &[]);
    assert_eq!(in_play, number(expected), "{formula}");
    let constants = formula.split_inclusive(|c: char| !c.is_alphabetic()).map(|part| {
        let (name, rest) = part.split_at(part.trim_end_matches(|c: char| !c.is_alphabetic()).len());
        let values = [("a", "0.1"), ("b", "3"), ("zero", "0")];
        values.iter().find(|(param, _)| *param == name).map_or(name, |it| it.1).to_owned() + rest
    });
    let folded = linked(&String::from_iter(constants)).unwrap();
    assert_eq!(folded, Value::Number(number(expected)), "{formula}");
}

#[test]
fn operators_bind_as_usual() {
    gives("1 + 2 * b", 7.0);
    gives("(1 + 2) * b", 9.0);
    gives("10 - b - 2", 5.0);
    gives("12 / b / 2", 2.0);
    gives("-b * -2 - -1", 7.0);
    gives("1 + 7 % b * 2", 3.0);
    gives("1 + 1 < b", 1.0);
    gives(
        "(b < 3) + 2 * (b <= 3) + 4 * (b > 3) + 8 * (b >= 3) + 16 * (b == 3) + 32 * (b != 3)",
        26.0,
    );
    gives(" .5 + 1e2 + b\n", 103.5);
}

#[test]
fn decimals_stay_exact() {
    gives("a * 3 == 0.3", 1.0);
    gives("a + 0.2 > 0.3", 0.0);
    gives("a + 0.2 - 0.3", 0.0);
    gives("floor(0.3 / a)", 3.0);
    gives("0.3 % a", 0.0);
    gives("1 / b * b", 1.0);
    gives("2 / b", 0.666_666_667);
    gives("round(a * 35 - 1)", 3.0);
    gives("8999999996 + b", 8_999_999_999.0);
    gives("b * 60 * dt", 3.0);
}

#[test]
fn functions_give_their_values() {
    gives("min(b, 2) + max(b, 2, 5) + abs(-b)", 10.0);
    gives("clamp(b, 0, 2) + clamp(-b, 0, 2) + clamp(b, 0, 4)", 5.0);
    gives("floor(-a) + round(-2.4 - a)", -4.0);
    gives("sqrt(b * b + 16)", 5.0);
    gives("sin(10 * b) + cos(20 * b)", 1.0);
    gives("sin(60 * b) + cos(-90 * b) + sin(36000090 + zero)", 1.0);
    gives("-1 % (b + 1)", 3.0);
}

#[test]
fn nothing_goes_non_finite() {
    gives("b / zero + zero / zero + b % zero + sqrt(-b)", 0.0);
    gives("1 / (a + 0.2 - 0.3)", 0.0);
    let huge = format!("b{}", " * 9000000000".repeat(50));
    gives(&format!("{huge} - {huge}"), 0.0);
    gives(&format!("abs(sin({huge})) <= 1"), 1.0);
    assert_eq!(linked(&huge).unwrap().get(&[Number::ONE; 3], &[]), Number::MAX);
}

#[test]
#[expect(clippy::disallowed_methods, reason = "they are only compared with")]
fn sines_are_right_to_twelve_places() {
    for degrees in (-8000..8000).map(|tenths| f64::from(tenths) / 10.0) {
        let (sin, cos) = sin_cos_degrees(degrees);
        let (true_sin, true_cos) = degrees.to_radians().sin_cos();
        assert!((sin - true_sin).abs().max((cos - true_cos).abs()) < 1e-12, "{degrees}");
    }
    let quarters = [0.0, 90.0, 180.0, 270.0].map(sin_cos_degrees);
    assert_eq!(quarters, [(0.0, 1.0), (1.0, 0.0), (0.0, -1.0), (-1.0, 0.0)]);
}

#[test]
fn a_formula_varies_as_often_as_what_it_reads() {
    let cases = [
        ("2 * dt", Varies::Never),
        ("a + b", Varies::WithOwnParams),
        ("x(Cell(1, 2))", Varies::EachTick),
        ("param(Cell(1, 2), 'a')", Varies::EachTick),
        ("roll(1, 2)", Varies::EachTick),
        ("x(Spot(range: 1, least: 'roll(1, 2)'))", Varies::EachRead),
    ];
    for (formula, varies) in cases {
        assert_eq!(linked(formula).unwrap().varies(), varies, "{formula}");
    }
    let reads = linked("time + age + x(Ahead(of: Sender('s'), by: 'b'))").unwrap().effects().reads;
    assert!(reads.contains(Access::CLOCK | Access::AGE | Access::SIGNALS | Access::PARAMS));
}

#[test]
fn nesting_has_a_limit_and_length_has_none() {
    let nested = |open: &str, close: &str, depth| open.repeat(depth) + "b" + &close.repeat(depth);
    for (open, close) in [("(", ")"), ("-", ""), ("abs(", ")"), ("1 < 1 + 1 * random(1, ", ")")] {
        linked(&nested(open, close, limits::NESTING)).unwrap().get(&[], &[]);
        for depth in [limits::NESTING + 1, 100_000] {
            let error = linked(&nested(open, close, depth)).unwrap_err().to_string();
            assert!(error.contains("deeper than the limit of 64"), "{error}");
        }
    }
    gives(&["b"; 50_000].join(" + "), 150_000.0);
    assert!(linked(&format!("x({}Me)", "Ahead(by: 1, of: ".repeat(10_000))).is_err());
}

/// `SIDLE_MUTANTS=1000000 cargo test -p sidle_format --test formulas mangled`
#[test]
fn a_mangled_formula_is_refused_with_a_place_or_has_one_value_alone_and_in_a_batch() {
    const SOUND: [&str; 5] = [
        "3 + 2 * sin(time * 180)",
        "-param(Nearest('shot'), 'damage') / (b % 2)",
        "clamp(roll(1, 4) * random(a, b), 0, sqrt(age)) >= floor(dt)",
        "x(Spot(near: Named('a'), range: 'b * 2', where: Not(Sees(range: 3)))) != count('é')",
        "angle(Offset(heading: Rotate(Toward(Player), 'a'), by: 1e3)) + touches('wall')",
    ];
    let pieces = Vec::from_iter(
        "( ) ( ) ' ' \" \\ , . - * / % < = ! e é 𝄞 \n \0 // /* [ { # r# : 0 9e9 1e999 min( x( Me b index"
            .split(' '),
    );
    let count = std::env::var("SIDLE_MUTANTS").map_or(2000, |count| count.parse().unwrap());
    let mut accepted = 0;
    for seed in 0..count {
        let mut stream = Stream::new(seed, "formulas", 1);
        let mut text = SOUND[stream.below(SOUND.len())].to_owned();
        for _ in 0..=stream.below(3) {
            let from = text.floor_char_boundary(stream.below(text.len() + 1));
            let to = text.floor_char_boundary(from + stream.below(3) * stream.below(4));
            let other = SOUND[stream.below(SOUND.len())];
            let piece = ["", other, pieces[stream.below(pieces.len())]][stream.below(5).min(2)];
            text.replace_range(from..to, piece);
        }
        match linked(&text) {
            Err(errors) => {
                assert!(errors.iter().all(|error| error.position().is_some()), "{text}");
                assert!(errors.to_string().starts_with("a.ron:2:"), "{text}: {errors}");
            }
            Ok(Value::Formula(formula)) => {
                const INPUTS: [f64; 5] = [0.0, 0.1, -2.5, 9e9, -1e-9];
                let input = |variable: &Variable, lane: usize| {
                    INPUTS[(variable.to_string().len() + lane) % INPUTS.len()]
                };
                let mut results = [Number::ZERO; 7];
                formula.evaluate::<8>(&mut results, |variable, column| {
                    (0..).zip(column).for_each(|(lane, value)| *value = input(variable, lane));
                });
                for (lane, result) in results.into_iter().enumerate() {
                    assert_eq!(result, formula.evaluate_one(|it| input(it, lane)), "{text}");
                }
                accepted += 1;
            }
            Ok(_) => {}
        }
    }
    assert!(accepted > count / 50, "{accepted}");
}

#[test]
fn a_params_first_value_may_be_a_formula_of_numbers() {
    let beat = |formula: &str| {
        let text = format!(
            r#"(map: ["."], actors: [(behaviour: "a", at: (0, 0))], behaviours: {{ "a": (params: {{ "beat": "{formula}" }}) }})"#
        );
        let level = Loader::new(MemoryFiles::default().with("a.ron", text)).level("a.ron");
        let level = level.map_err(|errors| errors.to_string())?;
        Ok::<_, String>(level.catalog()[level.behaviour_of(&level.starts()[0])].params[0].value)
    };
    assert_eq!(beat("60 / 120"), Ok(number(0.5)));
    assert!(beat("2 * dt").unwrap_err().contains("can't read `dt`"));
    assert!(beat("2 * * 3").unwrap_err().contains("at character 5"));
}
