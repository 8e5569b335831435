//! Results as a Markdown table.

use std::fmt;

pub struct MarkdownTable {
    /// The headings, and then the results.
    rows: Vec<Vec<String>>,
}

impl MarkdownTable {
    pub fn new(headings: &[&str]) -> Self {
        Self { rows: vec![headings.iter().map(ToString::to_string).collect()] }
    }

    /// Adds a cell for each heading.
    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        let cells = Vec::from_iter(cells);
        assert_eq!(cells.len(), self.rows[0].len(), "{cells:?} doesn't match the headings");
        self.rows.push(cells);
    }
}

impl fmt::Display for MarkdownTable {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let width = |column: usize| self.rows.iter().map(|row| row[column].chars().count()).max();
        let widths: Vec<_> = (0..self.rows[0].len()).filter_map(width).collect();
        let rule = widths.iter().map(|&width| format!("{:->width$}", ":")).collect();
        for row in [&self.rows[0], &rule].into_iter().chain(&self.rows[1..]) {
            for (cell, width) in row.iter().zip(&widths) {
                write!(out, "| {cell:>width$} ")?;
            }
            writeln!(out, "|")?;
        }
        Ok(())
    }
}

/// A duration to three figures, in the unit that suits it.
pub fn time(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (size, unit) = units.into_iter().find(|(size, _)| seconds >= *size).unwrap_or((1e-9, "ns"));
    let value = seconds / size;
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{value:.decimals$} {unit}")
}

/// How many times longer the peer took.
pub fn ratio(peer: f64, sidle: f64) -> String {
    format!("{:.2}x", peer / sidle)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_and_times_keep_three_figures() {
        let mut table = MarkdownTable::new(&["tick", "ratio"]);
        table.row([time(0.000_012_34), ratio(3.0, 2.0)]);
        assert_eq!(
            table.to_string(),
            "|    tick | ratio |\n| ------: | ----: |\n| 12.3 µs | 1.50x |\n"
        );
    }
}
