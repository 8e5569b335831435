//! Makes a doctest of each Rust block in the README and the manual.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../..");
    let (readme, docs) = (root.join("README.md"), root.join("docs"));
    println!(
        "cargo::rerun-if-changed={}\ncargo::rerun-if-changed={}",
        readme.display(),
        docs.display()
    );
    let pages = fs::read_dir(docs)?.flatten().map(|entry| entry.path()).chain([readme]);
    let mut modules = String::new();
    for page in
        pages.filter(|page| page.extension().is_some_and(|end| end == "md") && page.exists())
    {
        let name = page.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let name = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let text = fs::read_to_string(&page)?;
        let mut lines = text.lines().zip(1..);
        while let Some((fence, line)) = lines.find(|(line, _)| line.trim().starts_with("```rust")) {
            let code = lines.by_ref().map(|(line, _)| line).take_while(|line| line.trim() != "```");
            let test = format!(
                "{}\n{}\n```",
                fence.trim(),
                program(&code.collect::<Vec<_>>().join("\n"), &root)
            );
            writeln!(modules, "#[doc = {test:?}]\nmod page_{name}_line_{line} {{}}")?;
        }
    }
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("manual.rs"), modules)?)
}

/// Runs a whole program, or some statements, from the top of the repository.
fn program(code: &str, root: &Path) -> String {
    let example = match code.contains("fn main(") {
        true => code.replacen("fn main(", "fn example(", 1),
        false => {
            format!("fn example() -> Result<(), Box<dyn std::error::Error>> {{\n{code}\nOk(())\n}}")
        }
    };
    format!(
        "{example}\nfn main() -> impl std::process::Termination {{\n\
         std::env::set_current_dir({root:?}).unwrap();\nexample()\n}}"
    )
}
