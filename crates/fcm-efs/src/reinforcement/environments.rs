use fcm_data::Random;

use super::Environment;

/// Barto, Sutton and Anderson's pole on a cart, with a reward of 1 for each of up to 200 steps. It ends when the pole
/// leans by 12° or the cart is 2.4 m out. Its control is a force of up to 10 N, and its actions are the two greatest.
#[derive(Clone, Copy, Debug)]
pub struct CartPole;

/// Moore's car, which must swing to climb out of a valley. Each of up to 200 steps has a reward of -1. Its control is a
/// throttle from -1 to 1, and its actions are -1, 0 and 1.
#[derive(Clone, Copy, Debug)]
pub struct MountainCar;

impl Environment for CartPole {
    fn senses(&self) -> Vec<(String, [f64; 2])> {
        [("position", 2.4), ("speed", 2.0), ("angle", 0.21), ("spin", 2.0)]
            .map(|(name, most)| (name.into(), [-most, most]))
            .into()
    }

    fn actions(&self) -> Vec<String> {
        vec!["left".into(), "right".into()]
    }

    fn max_steps(&self) -> usize {
        200
    }

    fn start(&self, random: &mut Random) -> Vec<f64> {
        (0..4).map(|_| 0.05 * random.signed()).collect()
    }

    fn step(&self, state: &mut [f64], action: usize, random: &mut Random) -> (f64, bool) {
        self.steer(state, &[if action == 0 { -10.0 } else { 10.0 }], random)
    }

    fn controls(&self) -> Vec<(String, [f64; 2])> {
        vec![("force".into(), [-10.0, 10.0])]
    }

    fn steer(&self, state: &mut [f64], controls: &[f64], _: &mut Random) -> (f64, bool) {
        let (mass, pole_mass, half_length, gravity, time) = (1.1, 0.1, 0.5, 9.8, 0.02);
        let (force, (sin, cos)) = (controls[0].clamp(-10.0, 10.0), state[2].sin_cos());
        let push = (force + pole_mass * half_length * state[3].powi(2) * sin) / mass;
        let turning = (gravity * sin - cos * push)
            / (half_length * (4.0 / 3.0 - pole_mass * cos * cos / mass));
        let rates =
            [state[1], push - pole_mass * half_length * turning * cos / mass, state[3], turning];
        crate::vector::add_scaled(state, time, &rates);
        (1.0, state[0].abs() > 2.4 || state[2].abs() > 12_f64.to_radians())
    }
}

impl Environment for MountainCar {
    fn senses(&self) -> Vec<(String, [f64; 2])> {
        vec![("position".into(), [-1.2, 0.5]), ("speed".into(), [-0.07, 0.07])]
    }

    fn actions(&self) -> Vec<String> {
        vec!["left".into(), "coast".into(), "right".into()]
    }

    fn max_steps(&self) -> usize {
        200
    }

    fn start(&self, random: &mut Random) -> Vec<f64> {
        vec![-0.5 + 0.1 * random.signed(), 0.0]
    }

    fn step(&self, state: &mut [f64], action: usize, random: &mut Random) -> (f64, bool) {
        self.steer(state, &[action as f64 - 1.0], random)
    }

    fn controls(&self) -> Vec<(String, [f64; 2])> {
        vec![("throttle".into(), [-1.0, 1.0])]
    }

    fn steer(&self, state: &mut [f64], controls: &[f64], _: &mut Random) -> (f64, bool) {
        state[1] = (state[1] + 0.001 * controls[0].clamp(-1.0, 1.0)
            - 0.0025 * (3.0 * state[0]).cos())
        .clamp(-0.07, 0.07);
        state[0] += state[1];
        if state[0] < -1.2 {
            (state[0], state[1]) = (-1.2, 0.0);
        }
        (-1.0, state[0] >= 0.5)
    }
}
