//! Findings as Markdown, for a ticket.

use crate::finding::Finding;
use regex::{Captures, Regex};
use std::sync::LazyLock;

pub fn findings(findings: &[Finding], notes: &[String]) -> String {
    let item = |(index, finding): (usize, &Finding)| {
        format!("{}. {}\n   - {}\n", index + 1, inert(&finding.text), inert(&finding.why))
    };
    let notes: String = notes.iter().map(|note| format!("\n{}\n", inert(note))).collect();
    let items: String = findings.iter().enumerate().map(item).collect();
    format!("# Findings\n\n{}{notes}", if items.is_empty() { "No findings.\n" } else { &items })
}

/// The text on one line, with nothing that would become markup, a link or a mention.
fn inert(text: &str) -> String {
    static SPECIAL: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"(?<word>\S*(?:://|www\.|@|#\d)\S*)|[\\`*_\[\]<>&~|#$]|^[-+=]").ok()
    });
    let line = text.replace(char::is_control, " ");
    let escape = |found: &Captures| match found.name("word") {
        // A backslash does not stop a bare address from becoming a link, but a code span does.
        Some(word) => format!("`{}`", word.as_str().replace('`', "'")),
        None => format!("\\{}", &found[0]),
    };
    SPECIAL
        .as_ref()
        .map_or(String::new(), |special| special.replace_all(line.trim(), escape).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_files_text_makes_no_markup() {
        assert_eq!(inert("# <img src=x>\n[a](b) *c*"), r"\# \<img src=x\> \[a\](b) \*c\*");
        assert_eq!(
            inert("see ![x](https://example.com/`x) by @ops"),
            "see `![x](https://example.com/'x)` by `@ops`"
        );
    }
}
