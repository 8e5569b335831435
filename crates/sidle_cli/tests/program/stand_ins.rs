use crate::Project;

#[test]
fn a_level_with_custom_words_runs_on_stand_ins_and_says_so() {
    let project = Project::new();
    project.write(
        "levels/den.ron",
        r#"(map: ["h.."], legend: { 'h': (behaviour: "hound") }, behaviours: { "hound": (
            custom: ["health", "howl"],
            rules: [(when: Is("custom('health') > 2"), do: [Custom(name: "howl"), Win])],
        ) })"#,
    );
    let neutral = project.run("run levels/den.ron -q", 0);
    assert!(neutral.err.contains("`health` is 0, `howl` does nothing"), "{}", neutral.err);
    assert!(!neutral.out.to_lowercase().contains("won"), "{}", neutral.out);
    assert!(project.run("run levels/den.ron --custom helth=3", 2).err.contains("`health`"));
    assert!(project.run("run levels/den.ron --custom health", 2).err.contains("NAME=VALUE"));

    project.run("solve levels/den.ron --custom health=[(40,3)] -o tests/den.replay.ron", 0);
    let tested = project.run("test tests/den.replay.ron", 0).out;
    assert!(tested.contains("`health` is [(40, 3)]"), "{tested}");
    let overridden = project.run("run tests/den.replay.ron -q --custom health=3", 0).out;
    assert!(overridden.contains("tick 1") && !overridden.contains("tick 40"), "{overridden}");
}
