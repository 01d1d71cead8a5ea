//! Who asked: the family of a user agent, and the network of an address.

/// The browser, the bot or the library behind a user agent.
pub fn agent_family(agent: &str) -> String {
    // Most browsers also claim to be those below them.
    const BROWSERS: [(&str, &str); 10] = [
        ("Edg", "Edge"),
        ("OPR/", "Opera"),
        ("SamsungBrowser", "Samsung Internet"),
        ("Firefox/", "Firefox"),
        ("FxiOS", "Firefox"),
        ("Chrome/", "Chrome"),
        ("CriOS", "Chrome"),
        ("Safari/", "Safari"),
        ("MSIE", "Internet Explorer"),
        ("Trident/", "Internet Explorer"),
    ];
    let mut words =
        agent.split(['/', ' ', ';', '(', ')', '+', ',', '%']).filter(|word| !word.is_empty());
    let is_bot = |word: &&str| {
        ["bot", "spider", "crawler", "slurp"]
            .iter()
            .any(|end| word.to_ascii_lowercase().ends_with(end))
    };
    let browser = || BROWSERS.iter().find(|(sign, _)| agent.contains(sign)).map(|(_, name)| *name);
    words.clone().find(is_bot).or_else(browser).or_else(|| words.next()).unwrap_or_default().into()
}

/// The /24 or /48 network of an address, with or without its port.
pub fn subnet(address: &str) -> Option<String> {
    use std::net::{IpAddr, SocketAddr};
    let first = address.split(',').next()?;
    let address = first
        .parse::<IpAddr>()
        .or_else(|_| first.parse::<SocketAddr>().map(|socket| socket.ip()))
        .ok()?;
    Some(match address.to_canonical() {
        IpAddr::V4(address) => {
            format!("{}/24", std::net::Ipv4Addr::from_bits(address.to_bits() & !0xff))
        }
        IpAddr::V6(address) => {
            format!("{}/48", std::net::Ipv6Addr::from_bits(address.to_bits() >> 80 << 80))
        }
    })
}
