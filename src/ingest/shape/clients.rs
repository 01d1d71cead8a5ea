//! A column named `host` that holds who asked, as the first field of the common log format does.

use super::columns::Kept;
use crate::ingest::fold;
use crate::ingest::names::Name;
use crate::ingest::sink::Hint;
use crate::table::{Meaning, Values};

/// A server listens on a few ports, and a client takes a new one for each connection.
const FEWEST_PORTS_PER_CLIENT: usize = 10;
const SAMPLE: usize = 20_000;

/// Marks a `host` of addresses as the client if the `port` that goes with it keeps changing.
pub fn recognise(columns: &mut [Kept]) {
    let named = |name: &str| columns.iter().position(|kept| Name::new(&kept.name).is(name));
    let Some((host, port)) = named("host").zip(named("port")) else { return };
    let Some(hosts) = columns[host].text() else { return };
    let ports = match &columns[port].values {
        Values::Text(text) => text.dictionary.size(),
        Values::Numbers(numbers) => {
            numbers.iter().take(SAMPLE).map(f64::to_bits).collect::<foldhash::HashSet<_>>().len()
        }
    };
    let are_addresses =
        hosts.dictionary.iter().skip(1).take(SAMPLE).all(|value| fold::subnet(value).is_some());
    // Thousands of addresses are no fleet of servers, however few connections each has made.
    if are_addresses && ports >= FEWEST_PORTS_PER_CLIENT * hosts.dictionary.size().min(100) {
        columns[host].hint = Hint::Text(Meaning::Person);
    }
}
