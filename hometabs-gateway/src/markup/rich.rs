//! An answer with tables or headings as one rich message, in which Telegram draws those itself.
//!
//! Rich HTML can also hold buttons and pictures, so every word passes through the same escaping as in ordinary HTML.

use comrak::{
    Arena, Node,
    nodes::{NodeValue, TableAlignment},
};

use super::{
    blocks, html, inlines,
    source::Source,
    styled::{Kind, Style, Styled},
    table,
};

const MAX_COLUMNS: usize = 20;
/// A table's row counts as one.
const MAX_BLOCKS: usize = 500;
const MAX_BYTES: usize = 32_768;

/// `None` if the answer gains nothing by it, or holds something that is safer in ordinary HTML.
pub fn render(markdown: &str) -> Option<String> {
    let (source, arena) = (Source::new(markdown), Arena::new());
    let root = source.parse(&arena);
    let count = |wanted: fn(&NodeValue) -> bool| root.descendants().filter(|node| wanted(&node.data().value)).count();
    let gains = root.children().any(|node| matches!(node.data().value, NodeValue::Table(_) | NodeValue::Heading(_)));
    // A rich message has no switch for previews, and Telegram does not say whether it fetches a link in one.
    let links = count(|value| matches!(value, NodeValue::Link(_) | NodeValue::Image(_)));
    if !gains
        || links > 0
        || count(|value| matches!(value, NodeValue::TableRow(_))) + root.children().count() > MAX_BLOCKS
    {
        return None;
    }
    root.children().map(|node| block(node, &source)).collect::<Option<String>>().filter(|html| html.len() <= MAX_BYTES)
}

fn block(node: Node<'_>, source: &Source) -> Option<String> {
    let plain = Style::default();
    match &node.data().value {
        NodeValue::Heading(heading) => {
            Some(format!("<h{0}>{1}</h{0}>", heading.level, lines(&inlines::lay_out(node, &plain, source))))
        }
        NodeValue::Table(table) if table.alignments.len() > MAX_COLUMNS => None,
        NodeValue::Table(table) => {
            let rows = node.children().enumerate().map(|(index, row)| {
                let cells = table::cells(row, &plain, source);
                let tag = if index == 0 { "th" } else { "td" };
                let cells = cells.iter().zip(&table.alignments).map(|(text, alignment)| cell(tag, text, *alignment));
                format!("<tr>{}</tr>", cells.collect::<String>())
            });
            Some(format!("<table>{}</table>", rows.collect::<String>()))
        }
        _ => {
            let styled = blocks::lay_out_node(node, source);
            let is_code = |(_, style): (&str, &Style)| matches!(style.kind, Kind::CodeBlock { .. });
            let is_quoted = |(_, style): (&str, &Style)| style.quote;
            // Code and quotes are blocks of their own here, so they cannot stand among other lines.
            if styled.spans().all(is_code) && !styled.spans().any(is_quoted) {
                Some(tagged(&styled))
            } else if styled.spans().any(is_code) {
                None
            } else if styled.spans().all(is_quoted) {
                Some(lines(&styled))
            } else {
                (!styled.spans().any(is_quoted)).then(|| format!("<p>{}</p>", lines(&styled)))
            }
        }
    }
}

fn cell(tag: &str, text: &Styled, alignment: TableAlignment) -> String {
    let align = match alignment {
        TableAlignment::None | TableAlignment::Left => "",
        TableAlignment::Center => " align=\"center\"",
        TableAlignment::Right => " align=\"right\"",
    };
    format!("<{tag}{align}>{}</{tag}>", lines(text))
}

/// In rich HTML a line break and a list's indentation are mere white space.
fn lines(styled: &Styled) -> String {
    tagged(styled).replace('\n', "<br>").replace(blocks::INDENT, &"\u{a0}".repeat(blocks::INDENT.len()))
}

fn tagged(styled: &Styled) -> String {
    html::part(styled, 0..styled.text().len()).html
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_and_headings_are_native_and_the_models_markup_stays_text() {
        let markdown =
            "## <tg-button>Pay\n\n|Item|Cost|\n|-|-:|\n|**Tea** & <b>|$1$|\n\n- a\n  - b\n\n> c\n\n```\n1\n<2\n```";
        assert_eq!(
            render(markdown).unwrap(),
            "<h2>&lt;tg-button&gt;Pay</h2><table><tr><th>Item</th><th align=\"right\">Cost</th></tr>\
             <tr><td><b>Tea</b> &amp; &lt;b&gt;</td><td align=\"right\">$1$</td></tr></table>\
             <p>• a<br>\u{a0}\u{a0}\u{a0}• b</p><blockquote>c</blockquote><pre>1\n&lt;2</pre>"
        );
    }

    #[test]
    fn other_answers_are_left_to_ordinary_html() {
        let wide = format!("{}|\n{}|", "|a".repeat(21), "|-".repeat(21));
        let long = format!("|a|\n|-|\n{}", "|b|\n".repeat(500));
        for markdown in
            ["**Tea**", "# A\n![](https://a.example/b)", "# A\nhttps://a.example", "# A\n- b\n  > c", &wide, &long]
        {
            assert_eq!(render(markdown), None, "{markdown:.40}");
        }
    }
}
