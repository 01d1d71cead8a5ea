//! What one series' past says about its future.

use super::plots::sample_x;
use crate::analysis::acf::{Acf, AcfOptions, MOST_LAGS, acf, periods};
use crate::analysis::correlation::{Index, reason_to_leave_out};
use crate::analysis::forecast::{
    Forecast, ForecastModel, ForecastOptions, ForecastPath, MOST_STEPS, forecast,
};
use crate::analysis::workload::WorkloadMethod;
use crate::chart::{Axis, Chart, Ink, Shape, outline};
use crate::engine::{Answer, Engine};
use crate::finding::{Subject, words};
use crate::report::figure::{Figure, Interaction};
use crate::report::page::{Block, Control};
use crate::report::place::ForecastPlace;
use crate::table::{Grid, Unit};

/// The past on show, as a multiple of the forecast's length, so that the forecast is never a sliver.
const PAST_PER_STEP: usize = 10;
const LONGEST_CYCLE_SHOWN: usize = 2000;

impl Engine {
    pub(super) fn forecast_view(&self, place: &mut ForecastPlace) -> Answer<Vec<Block>> {
        let panel = self.selection.panel_or_main(place.series.as_deref())?;
        let grid = &*panel.grid;
        let urgent = || {
            panel.limits().iter().find_map(|finding| match &finding.subject {
                Subject::Forecast { series, .. } => grid.position(series),
                _ => None,
            })
        };
        let named = place.series.as_deref().and_then(|name| grid.position(name));
        let position = named
            .or_else(urgent)
            .or_else(|| {
                let news = self.told().iter().filter(|told| told.is_news());
                let mut named = news.filter_map(|told| grid.position(told.series().first()?));
                named.find(|&at| reason_to_leave_out(&grid.series[at]).is_none())
            })
            .or_else(|| panel.overview(self.clock()).telling_series(grid))
            .unwrap_or(0);
        let name = &grid.series[position].name;
        place.series = Some(name.clone());

        let by_paper = place.method == WorkloadMethod::Paper;
        let usual_lags = AcfOptions::default().lags;
        // The chart should reach the cycle that its sentence names. The paper's curve is too slow for that.
        let cycle = || {
            periods(
                grid,
                &grid.series[position].values
                    [grid.samples().saturating_sub(32 * LONGEST_CYCLE_SHOWN)..],
            )
            .first()
            .map(|cycle| cycle.samples * 9 / 8)
            .filter(|&lags| !by_paper && lags <= LONGEST_CYCLE_SHOWN)
        };
        let lags =
            place.lags.unwrap_or_else(|| cycle().unwrap_or(0).max(usual_lags)).clamp(2, MOST_LAGS);
        let memory =
            acf(grid, position, &AcfOptions { lags, index: by_paper.then_some(Index::Cohiva) });
        let to_limit = panel.limits().iter().find_map(|finding| match &finding.subject {
            Subject::Forecast { series, steps, .. } if series == name => Some(*steps),
            _ => None,
        });
        let usual = ForecastOptions::default().steps.min(grid.samples() / 4);
        let steps = place.steps.or(to_limit).unwrap_or(usual).clamp(1, MOST_STEPS);
        let ahead = forecast(
            grid,
            position,
            &ForecastOptions {
                steps,
                threshold: place.threshold,
                model: by_paper.then_some(ForecastModel::Ar),
            },
        );

        let controls = vec![
            Control::name("series", "Series", self.selection.series_names(), name),
            Control::number("steps", "Samples ahead", place.steps.map(|steps| steps as f64), steps),
            Control::number(
                "threshold",
                "When does it reach",
                place.threshold,
                ahead
                    .arrival
                    .as_ref()
                    .map_or("a value".into(), |arrival| words::number(arrival.threshold)),
            ),
            Control::number("lags", "Lags", place.lags.map(|lags| lags as f64), lags),
            Control::choice("method", "Method", &super::METHODS, &place.method),
        ];
        let mut future = vec![Block::Lead(ahead.text.clone())];
        future.push(
            Figure::new(
                "forecast",
                format!("{name}, and what comes next"),
                260.0,
                self.forecast_chart(grid, position, &ahead),
            )
            .on(Interaction::Zoom)
            .into(),
        );
        if place.steps.is_some_and(|asked| asked > MOST_STEPS) {
            let most = words::count(MOST_STEPS as f64);
            future.push(Block::Note(format!("A forecast runs at most {most} samples ahead.")));
        }
        future.extend(self.backtest(grid, position, &ahead));
        let past = [Block::Lead(memory.text.clone())].into_iter().chain(acf_figures(grid, &memory));
        Ok(vec![
            Block::Controls(controls),
            Block::Columns(55, vec![Block::Panel(future)], vec![Block::Panel(past.collect())]),
        ])
    }

    pub(super) fn forecast_chart(&self, grid: &Grid, position: usize, ahead: &Forecast) -> Chart {
        let past = if ahead.path.value.is_empty() {
            grid.samples()
        } else {
            PAST_PER_STEP * ahead.path.value.len()
        };
        let mut chart =
            self.path_chart(grid, position, &ahead.path, grid.samples().saturating_sub(past));
        if let Some(arrival) = &ahead.arrival {
            chart.add(
                words::amount(arrival.threshold, &grid.series[position].unit),
                Ink::Accent,
                Shape::Level { y: arrival.threshold },
            );
        }
        chart
    }

    fn path_chart(&self, grid: &Grid, position: usize, path: &ForecastPath, first: usize) -> Chart {
        let series = &grid.series[position];
        let mut chart =
            Chart::new(self.time_axis(grid.start.is_some()), Axis::linear(&series.unit));
        let x: Vec<f64> =
            (0..path.value.len()).map(|step| sample_x(grid, path.first_sample + step)).collect();
        let measured = outline(&series.values[first..], |t| sample_x(grid, first + t));
        let measured = Shape::Line { x: measured.0, y: measured.1 };
        if x.is_empty() {
            return chart.with("measured", Ink::MAIN, measured);
        }
        chart.add(
            "95% band",
            Ink::Pale(1),
            Shape::Band { x: x.clone(), low: path.low.clone(), high: path.high.clone() },
        );
        chart.with("measured", Ink::MAIN, measured).with(
            "forecast",
            Ink::TROUBLE,
            Shape::Line { x, y: path.value.clone() },
        )
    }

    fn backtest(&self, grid: &Grid, position: usize, ahead: &Forecast) -> Vec<Block> {
        let Some((error, naive)) =
            ahead.error.zip(ahead.naive_error).filter(|_| !ahead.backtest.value.is_empty())
        else {
            return Vec::new();
        };
        let chart = self.path_chart(
            grid,
            position,
            &ahead.backtest,
            ahead.backtest.first_sample.saturating_sub(2 * ahead.backtest.value.len()),
        );
        let [error, naive] =
            [error, naive].map(|error| words::amount(error, &grid.series[position].unit));
        let repeated = if ahead.period.is_some() { "the last cycle" } else { "the latest level" };
        vec![
            Figure::new("backtest", "Backtest, on samples it had not seen", 170.0, chart)
                .on(Interaction::Zoom)
                .into(),
            Block::Note(format!(
                "Over all such tests the forecast was off by {error} on average. Repeating {repeated} was off by {naive}."
            )),
        ]
    }
}

fn acf_figures(grid: &Grid, memory: &Acf) -> Vec<Block> {
    if memory.pearson.iter().all(Option::is_none) {
        return Vec::new();
    }
    let (unit, title) = if grid.start.is_some() {
        (Unit::Millis, "time apart")
    } else {
        (Unit::Plain, "rows apart")
    };
    let lags: Vec<f64> =
        (1..=memory.pearson.len()).map(|lag| lag as f64 * grid.step as f64).collect();
    let plain = |values: &[Option<f64>]| {
        values.iter().map(|value| value.unwrap_or(f64::NAN)).collect::<Vec<f64>>()
    };
    let line = |values: &[Option<f64>]| Shape::Line { x: lags.clone(), y: plain(values) };
    let (high, half) = (plain(&memory.band), grid.step as f64 / 2.0);
    let chance =
        Shape::Band { x: lags.clone(), low: high.iter().map(|edge| -edge).collect(), high };
    let base = Chart::new(Axis::linear(&unit).titled(title), Axis::linear(&Unit::Plain)).with(
        "chance",
        Ink::Pale(5),
        chance,
    );

    let mut curves = base.clone().with("classic", Ink::Muted, line(&memory.pearson)).with(
        "under the noise",
        Ink::MAIN,
        line(&memory.trend),
    );
    if !memory.paper.is_empty() {
        curves.add("CoHiVa", Ink::TROUBLE, line(&memory.paper));
    }
    let edges = [half].into_iter().chain(lags.iter().map(|lag| lag + half)).collect();
    let mut partial =
        base.with("partial", Ink::MAIN, Shape::Bars { edges, heights: plain(&memory.partial) });
    partial.x.range =
        Some((half, lags.len().min(AcfOptions::default().lags) as f64 * grid.step as f64 + half));
    vec![
        Figure::new("acf", "Autocorrelation", 240.0, curves).into(),
        Figure::new("pacf", "What each lag adds (partial)", 170.0, partial).into(),
        Block::Note("1 means that a sample repeats the one that long before it. Noise pulls the classic curve towards 0; the other one allows for it. Values inside the band could be chance.".into()),
    ]
}
