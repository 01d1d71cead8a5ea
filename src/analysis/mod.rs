//! The analyses. Each takes a table or a grid with its options, and gives a result and findings.
