//! PostgreSQL's messages about durations and statements, where `lc_messages` has translated them.

use bstr::ByteSlice;

/// The level `LOG`, where it is spelled otherwise.
pub const LOG_LEVELS: [&str; 5] = ["LOGG", "СООБЩЕНИЕ", "ЗАПИСУВАННЯ", "日志", "로그"];
const DURATION: &str = "Dauer|duración|durée|durata|varaktighet|продолжительность|тривалість|期間|执行时间|실행시간|수행시간";
const UNIT: &str = "ms|мс|ミリ秒";
/// Each phase, and the words of which its label has one.
const PHASES: [(&str, &str); 4] = [
    ("parse", "parse|Parsen|analyse|analisi|разбор|аналізування|パース|解析|구문분석"),
    ("bind", "bind|Bind|lien|バインド|绑定|접속"),
    (
        "execute",
        "Ausführen|ejecutar|exécute|esecuzione|kör|выполнение|виконувати|実行|执行|쿼리실행",
    ),
    ("statement", "Anweisung|sentencia|instruction|istruzione|sats|оператор|文|语句|명령 구문"),
];

fn after<'a>(text: &'a [u8], words: &str) -> Option<&'a [u8]> {
    let rest = words.split('|').find_map(|word| text.strip_prefix(word.as_bytes()))?;
    Some(rest.trim_start_with(|c| matches!(c, ':' | ',') || c.is_whitespace()))
}

/// The message as it is in English, if it is a translated duration, statement or both.
#[cold]
pub fn in_english(message: &[u8]) -> Option<Vec<u8>> {
    let (mut english, mut rest) = (Vec::new(), message);
    if let Some(timed) = after(message, DURATION) {
        let (figure, unit) = timed.split_once_str(" ")?;
        (english, rest) = ([b"duration: ", figure, b" ms  "].concat(), after(unit, UNIT)?);
    }
    let labelled = rest.split_once_str(": ").and_then(|(label, statement)| {
        // Without a duration, only a statement or its execution is logged, and its word comes first.
        let has = |word| {
            if english.is_empty() { label.starts_with_str(word) } else { label.contains_str(word) }
        };
        let (phase, _) = PHASES.iter().find(|(_, words)| words.split('|').any(has))?;
        Some([phase.as_bytes(), b": ", statement].concat())
    });
    english.extend(labelled.unwrap_or_default());
    (!english.is_empty()).then_some(english)
}
