use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use fcm_data::Scaler;
use fcm_data::numeric::root_mean_square;
use fcm_io::{HistoryOptions, Input, read_history};
use fcm_ml::Samples;
use fcm_ml::forecast::{
    AnyForecastModel, AnyForecaster, Autoregression, FittedForecaster, Haar, Hfcm, LastValue,
    Lstcn, Plan, SeasonalNaive,
};

use super::claim::{Claim, Measured};
use super::{Experiment, Output, Report, numbers};

pub const ETT: Experiment = Experiment {
    name: "etth1",
    about: "MSE on ETTh1 at horizons 96 / 192 / 336 / 720, by the standard protocol: 8,640 rows train, the next 2,880\n\
        validate, and every window in the next 2,880 is tested, on z-scores from the training rows. The free\n\
        look-back is the best of 96, 192, 336, 512 and 720 on the validation rows. At horizon 96, the `lstcn`\n\
        package has 2.288, and ridge with shared weights 0.381. Our LSTCN works where tanh is nearly straight, so\n\
        it matches that linear model and does not beat it.",
    is_quick: false,
    run: ett,
};

pub const UNIVARIATE: Experiment = Experiment {
    name: "forecasts",
    about: "RMSE one step ahead on the series of Yang and Liu's Wavelet-HFCM (2018), with their splits. Every choice\n\
        and fit sees the training rows only. Mackey-Glass is our own integration. Each row has the default\n\
        blend / linear autoregression / the last value / `--model wavelet-hfcm`.\n\
        On sunspots the authors' program has 19.46, with a leak in its scaling.",
    is_quick: false,
    run: univariate,
};

const HORIZONS: [usize; 4] = [96, 192, 336, 720];
const TRAINING: usize = 8640;
const VALIDATION: Range<usize> = TRAINING..11_520;
const TEST: Range<usize> = VALIDATION.end..14_400;

/// Each with its file, its test rows and its recorded errors.
const SERIES: [(&str, &str, Range<usize>, [f64; 4]); 8] = [
    ("Sunspots", "sunspot", 221..288, [21.22, 20.28, 30.34, 19.35]),
    ("Mackey-Glass", "", 500..1000, [0.00013, 0.00013, 0.03310, 0.00046]),
    ("S&P 500", "sp500", 150..251, [11.85, 11.80, 11.81, 11.81]),
    ("Milk", "monthly-milk-production-pounds-p", 134..168, [7.63, 8.10, 49.72, 7.83]),
    ("Dow Jones", "monthly-closings-of-the-dowjones", 218..291, [23.42, 23.53, 23.59, 23.53]),
    ("Radio", "monthly-critical-radio-frequenci", 180..240, [0.4523, 0.5216, 0.9309, 0.5874]),
    ("CO2", "co2-ppm-mauna-loa-19651980", 163..192, [0.370, 0.422, 1.264, 0.417]),
    ("Lake Erie", "monthly-lake-erie-levels-1921-19", 460..600, [0.3426, 0.3535, 0.5679, 0.3634]),
];

fn ett(_: &Output) -> Result<Report> {
    let raw = numbers(&crate::fetch::run("forecasting")?.join("forecasting/ETTh1.csv"))?;
    let series = Scaler::standard(&head(&raw, TRAINING), 1.0).scaled(&raw);
    let lstcns = |all: &[usize]| {
        all.iter().map(|&rows| AnyForecaster::new("lstcn", Lstcn::new(rows))).collect()
    };
    let rivals: [(_, Vec<_>, _); 4] = [
        ("`lstcn`, look-back 96", lstcns(&[96]), [0.3828, 0.4335, 0.4749, 0.4693]),
        (
            "`lstcn`, free look-back",
            lstcns(&[96, 192, 336, 512, 720]),
            [0.3635, 0.3956, 0.4257, 0.434],
        ),
        (
            "Seasonal naive",
            vec![AnyForecaster::new("seasonal-naive", SeasonalNaive { season: 24 })],
            [0.5122, 0.5808, 0.6499, 0.6554],
        ),
        (
            "Last value",
            vec![AnyForecaster::new("last-value", LastValue {})],
            [1.2944, 1.3249, 1.3299, 1.3351],
        ),
    ];
    let mut claims = Vec::new();
    for (name, candidates, recorded) in rivals {
        let test = |horizon: usize| {
            let validated = |candidate: &AnyForecaster| {
                let model = candidate.fit(&series, TRAINING, horizon)?;
                Ok((mse(&model, &series, VALIDATION, horizon)?, model))
            };
            let all = candidates.iter().map(validated).collect::<Result<Vec<_>>>()?;
            let (_, best) =
                all.iter().min_by(|(a, _), (b, _)| a.total_cmp(b)).context("no candidate")?;
            mse(best, &series, TEST, horizon)
        };
        let errors = HORIZONS.map(test).into_iter().collect::<Result<Vec<_>>>()?;
        claims.push(Claim::new(name, "", Measured::within(&errors, &recorded, 4, 0.001), None));
    }
    Ok(claims.into())
}

fn univariate(_: &Output) -> Result<Report> {
    let folder = crate::fetch::run("forecasting")?.join("forecasting");
    let (mut claims, mut logarithms) = (Vec::new(), [0.0; 4]);
    for (name, file, test, recorded) in SERIES {
        let (series, season) = match file {
            "" => (mackey_glass(test.end), None),
            _ => first_variable(&folder.join(format!("{file}.csv")))?,
        };
        let rmse = |plan: Plan| {
            let fitted =
                FittedForecaster::fit(&head(&series, test.start), &Plan { season, ..plan })?;
            let error = |origin: usize| {
                let later =
                    Samples::from_view(series.view().subrows(test.start, origin - test.start));
                let forecast = fitted.predict_after((&later).into(), 0.9)?.forecast;
                Ok(series.row(origin)[0] - forecast.row(0)[0])
            };
            let errors = test.clone().map(error).collect::<Result<Vec<_>>>()?;
            Ok((root_mean_square(errors.into_iter()), fitted.chosen().name()))
        };
        let plans = [
            Plan::new(1),
            Plan::only(AnyForecaster::new("linear", Autoregression::default()), 1),
            Plan::only(AnyForecaster::new("last-value", LastValue {}), 1),
            Plan::only(AnyForecaster::new("wavelet-hfcm", Hfcm::new(Haar { levels: 3 }, 2)), 1),
        ];
        let (errors, chosen): (Vec<_>, Vec<_>) =
            plans.map(rmse).into_iter().collect::<Result<_>>()?;
        logarithms
            .iter_mut()
            .zip(&errors)
            .for_each(|(sum, error)| *sum += (error / errors[2]).ln());
        let decimals = (3.0 - errors[2].log10().floor()) as usize;
        let measured = Measured::roughly(&errors, &recorded, decimals, 0.02);
        claims.push(Claim::new(
            format!("{name}, where `{}` has the largest share", chosen[0]),
            "",
            measured,
            None,
        ));
    }
    let means = logarithms.map(|sum| (sum / SERIES.len() as f64).exp());
    let measured = Measured::roughly(&means, &[0.278, 0.289, 1.000, 0.342], 3, 0.02);
    claims.push(Claim::new("The geometric mean, over the last value's", "", measured, None));
    Ok(claims.into())
}

/// With the season that its dates suggest. The paper counts rows, so a holiday is no step.
fn first_variable(path: &Path) -> Result<(Samples, Option<usize>)> {
    let options = HistoryOptions { columns: vec!["2".into()], ..HistoryOptions::default() };
    let history = read_history(Input::open(path)?, &options)?.histories.only()?;
    let seen = history.values.column(0).filter(|value| !value.is_nan()).collect();
    Ok((Samples::new(1, seen)?, history.learned.timeline.calendar.season()))
}

fn head(series: &Samples, rows: usize) -> Samples {
    Samples::from_view(series.view().subrows(0, rows))
}

/// Over every window that lies within these rows.
fn mse(
    model: &AnyForecastModel,
    series: &Samples,
    rows: Range<usize>,
    horizon: usize,
) -> Result<f64> {
    let origins: Vec<_> = (rows.start..=rows.end - horizon).collect();
    let forecasts = model.forecast(series, &origins, horizon)?;
    let squares = forecasts.rows().zip(&origins).flat_map(|(forecast, origin)| {
        forecast
            .iter()
            .zip(&series.values()[origin * series.width()..])
            .map(|(a, b)| (a - b).powi(2))
    });
    Ok(squares.sum::<f64>() / forecasts.values().len() as f64)
}

/// dx/dt = 0.2 x(t - 17) / (1 + x(t - 17)^10) - 0.1 x from x(0) = 1.2, by Heun's method, from t = 123.
pub(super) fn mackey_glass(rows: usize) -> Samples {
    const PARTS: usize = 10;
    let (mut all, step) = (vec![1.2_f64], (PARTS as f64).recip());
    for now in 0..(123 + rows) * PARTS {
        let slope = |at: usize, value: f64| {
            let then = at.checked_sub(17 * PARTS).map_or(0.0, |earlier| all[earlier]);
            0.2 * then / (1.0 + then.powi(10)) - 0.1 * value
        };
        let first = slope(now, all[now]);
        all.push(all[now] + step * first.midpoint(slope(now + 1, all[now] + step * first)));
    }
    Samples::from_fn(rows, 1, |row, _| all[(123 + row) * PARTS])
}
