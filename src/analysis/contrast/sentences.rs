//! A comparison in words.

use super::{BeforeAfter, KindVerdict};
use crate::analysis::workload::Figures;
use crate::analysis::workload::voice::Voice;
use crate::finding::words;

/// The mean has changed when it moved by this share.
const LEAST_MEAN_CHANGE: f64 = 0.05;

pub fn summary(result: &BeforeAfter, threshold: f64, voice: &Voice) -> String {
    let [slower, faster] =
        if voice.is_latency() { ["slower", "faster"] } else { ["higher", "lower"] };
    let counts = [
        (KindVerdict::Slower, slower),
        (KindVerdict::Faster, faster),
        (KindVerdict::New, "new"),
        (KindVerdict::Gone, "gone"),
    ];
    let counts = counts
        .into_iter()
        .filter(|(verdict, _)| result.count(*verdict) > 0 && !voice.kinds.is_empty());
    let counts: Vec<String> =
        counts.map(|(verdict, word)| format!("{} {word}", result.count(verdict))).collect();
    let worst = result
        .slower_subsets()
        .map(|subset| &subset.text)
        .chain(result.failures.iter().map(|subset| &subset.text))
        .next();
    let worst_kind = || {
        let kind = result.kinds.iter().find(|kind| kind.verdict == KindVerdict::Slower)?;
        let (subject, plural) = voice.subject(&kind.conditions.as_ref()?.0);
        let [(median, p95), (median_now, p95_now)] = [kind.before?, kind.after?]
            .map(|side| (voice.amount(side.median), voice.amount(side.p95)));
        let is = if plural { "are" } else { "is" };
        Some(format!(
            "{subject} {is} {slower} (median {median_now} against {median}, p95 {p95_now} against {p95})."
        ))
    };
    let mut sentences = vec![match worst.cloned().or_else(worst_kind) {
        Some(worst) => format!("Regression: {worst}"),
        None if result.measure.is_none() => {
            "No regression: nothing fails more than before. The rows have no duration.".into()
        }
        None => format!(
            "No regression: nothing is clearly {}% {slower} or more, and nothing fails more.",
            words::number(100.0 * (threshold - 1.0))
        ),
    }];
    if !counts.is_empty() {
        sentences.push(format!(
            "Of {}: {}.",
            words::counted(result.kinds.len() as f64, "kind"),
            words::list(&counts, 4)
        ));
    }
    if result.measure.is_some() {
        let (before, after) = (result.before, result.after);
        let moved = |read: fn(Figures) -> f64| {
            format!("from {} to {}", voice.amount(read(before)), voice.amount(read(after)))
        };
        sentences.push(format!(
            "The median went {}, the p95 {} and the mean {}.",
            moved(|side| side.median),
            moved(|side| side.p95),
            moved(|side| side.mean)
        ));
        let (change, mix) = (after.mean - before.mean, result.mean_change.from_mix);
        match mix / change {
            _ if change.abs().max(mix.abs()) <= LEAST_MEAN_CHANGE * before.mean.abs()
                || voice.kinds.is_empty() => {}
            0.9..1.1 => sentences.push(
                "Nearly all of the mean's change comes from a different mix of requests.".into(),
            ),
            share @ 0.1..0.9 => sentences.push(format!(
                "A different mix of requests explains {} of the mean's change.",
                words::percent(share)
            )),
            -0.1..0.1 => sentences.push("The mix of requests hardly changed the mean.".into()),
            _ => sentences.push(format!(
                "With the same mix of requests, the mean would be {}.",
                voice.amount(after.mean - mix)
            )),
        }
        let fewest = before.rows.min(after.rows);
        if !result.regression && fewest < 30.0 {
            sentences.push(format!(
                "One side has only {}, so only a large change would show.",
                voice.rows(fewest)
            ));
        }
    }
    sentences.join(" ")
}
