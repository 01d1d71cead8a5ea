//! The ranked findings.

use crate::finding::Finding;

/// The findings by number, with their statistics if `why`, and then the notes.
pub fn list(findings: &[Finding], why: bool, notes: &[String]) -> String {
    let item = |(index, finding): (usize, &Finding)| {
        let reasons = if why { format!("   Why: {}\n", finding.why) } else { String::new() };
        format!("{}. {}\n{reasons}\n", index + 1, finding.text)
    };
    let listed: String = findings.iter().enumerate().map(item).collect();
    format!(
        "{}{}",
        if findings.is_empty() { "Nothing stands out.\n\n" } else { &listed },
        notes.join("\n")
    )
}
