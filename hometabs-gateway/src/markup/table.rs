//! Lays out a table for a phone: in columns if they fit, otherwise as one labelled block per row.

use comrak::{Node, nodes::TableAlignment};
use unicode_width::UnicodeWidthStr;

use super::{
    inlines,
    source::{Source, restore},
    styled::{Kind, Style, Styled, is_blank},
};

/// The monospace characters that a phone held upright shows without wrapping.
const SCREEN_WIDTH: usize = 34;
const COLUMN_GAP: &str = "  ";
/// In bytes. A longer heading is written once, not in every row.
const LABEL_LIMIT: usize = 80;

type Row = Vec<Styled>;

pub fn lay_out(table: Node<'_>, alignments: &[TableAlignment], style: &Style, source: &Source) -> Styled {
    let rows: Vec<Row> = table
        .children()
        .enumerate()
        .map(|(index, row)| cells(row, &if index == 0 { style.bold() } else { style.clone() }, source))
        .collect();
    let Some((headings, body)) = rows.split_first() else { return Styled::default() };
    match column_widths(&rows, alignments.len()) {
        Some(widths) => {
            Styled::new(&in_columns(&rows, &widths, alignments), &style.with(Kind::CodeBlock { language: None }))
        }
        None => in_blocks(headings, body, style),
    }
}

pub fn cells(row: Node<'_>, style: &Style, source: &Source) -> Row {
    let mut cells: Row = row.children().map(|cell| inlines::lay_out(cell, style, source)).collect();
    // The parser drops the cells that have no heading. They join the last one that has.
    let rest = row.last_child().and_then(|cell| source.rest_of_line(cell.data().sourcepos.end.column_add(1)));
    let surplus = rest.unwrap_or_default().trim_matches(|c: char| c == '|' || c.is_whitespace());
    if let Some(last) = cells.last_mut().filter(|_| !surplus.is_empty()) {
        last.push(&format!(" | {}", restore(surplus)), style);
    }
    cells
}

/// None if the columns are too wide, or hold something that a code block cannot show.
fn column_widths(rows: &[Row], columns: usize) -> Option<Vec<usize>> {
    let mut widths = vec![0; columns];
    for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
        if cell.spans().any(|(text, style)| style.is_link() || style.strike || text.contains(['\n', '\t'])) {
            return None;
        }
        let width = widths.get_mut(column)?;
        *width = cell.text().width().max(*width);
    }
    let total = widths.iter().sum::<usize>() + COLUMN_GAP.len() * columns.saturating_sub(1);
    (total <= SCREEN_WIDTH).then_some(widths)
}

fn in_columns(rows: &[Row], widths: &[usize], alignments: &[TableAlignment]) -> String {
    let line = |row: &Row| {
        let cells = row.iter().zip(widths).zip(alignments);
        let padded: Vec<_> = cells.map(|((cell, &width), &alignment)| pad(cell.text(), width, alignment)).collect();
        padded.join(COLUMN_GAP).trim_end().to_owned()
    };
    let mut lines: Vec<_> = rows.iter().map(line).collect();
    lines.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect::<Vec<_>>().join(COLUMN_GAP));
    lines.join("\n")
}

fn pad(text: &str, width: usize, alignment: TableAlignment) -> String {
    let spare = width - text.width();
    let left = match alignment {
        TableAlignment::None | TableAlignment::Left => 0,
        TableAlignment::Center => spare / 2,
        TableAlignment::Right => spare,
    };
    format!("{}{text}{}", " ".repeat(left), " ".repeat(spare - left))
}

fn in_blocks(headings: &Row, body: &[Row], style: &Style) -> Styled {
    let mut out = Styled::default();
    let mut labels = Vec::new();
    // The headings that no row will show come first.
    for (column, heading) in headings.iter().enumerate() {
        let is_long = heading.text().len() > LABEL_LIMIT || heading.spans().any(|(_, style)| style.is_link());
        let number = Styled::new(&format!("({})", column + 1), &style.bold());
        if is_long {
            labelled_line(&mut out, "\n", &number, heading, style);
        } else if !is_blank(heading.text()) && body.iter().filter_map(|row| row.get(column)).all(is_empty) {
            labelled_line(&mut out, "\n", heading, &Styled::new("—", style), style);
        }
        labels.push(is_long.then_some(number));
    }
    for row in body {
        let mut gap = "\n\n";
        for ((cell, heading), label) in row.iter().zip(headings).zip(&labels).filter(|((cell, _), _)| !is_empty(cell)) {
            labelled_line(&mut out, gap, label.as_ref().unwrap_or(heading), cell, style);
            gap = "\n";
        }
    }
    out
}

fn is_empty(cell: &Styled) -> bool {
    is_blank(cell.text())
}

fn labelled_line(out: &mut Styled, gap: &str, label: &Styled, value: &Styled, style: &Style) {
    if !out.text().is_empty() {
        out.push(gap, style);
    }
    if !is_empty(label) {
        out.append(label);
        out.push(if label.text().ends_with(':') { " " } else { ": " }, style);
    }
    out.append(value);
}
