//! Lags and traces of a stream.

use fcm_efs::Method;
use fcm_efs::stream::{Lagged, Layout, Stream, Trace, Truth};

use crate::assert_close;

#[test]
fn a_lagged_target_is_never_the_rows_own() {
    let mut layout = Layout::new(Vec::new(), vec!["y".into()]);
    layout.inputs = vec![Lagged { column: 0, lag: 0 }];
    assert!(Stream::new(layout.clone(), &Method::default()).is_err());
    layout.inputs = [1, 3].map(|lag| Lagged { column: 0, lag }).into();
    let mut stream = Stream::new(layout, &Method::default()).unwrap();
    (0..10).for_each(|row| stream.step(&[0.0; 0], Truth::Values(&[f64::from(row)])).unwrap());
    assert_eq!((stream.inputs(), stream.learned(), stream.scored()), (Some(&[8.0, 6.0][..]), 7, 6));
    assert_eq!(stream.errors()[0].last_value.rmse(), 1.0);
    (0..2).for_each(|_| stream.step(&[0.0; 0], Truth::Unknown).unwrap());
    assert_close(stream.prediction().unwrap(), &[11.0], 0.05);
    assert_eq!((stream.learned(), stream.scored()), (7, 6));
}

#[test]
fn a_trace_thins_evenly() {
    let mut trace = Trace::new(4);
    (0..13).for_each(|row| trace.offer(|| row));
    assert_eq!((trace.items(), trace.stride()), (&[0, 4, 8, 12][..], 4));
}
