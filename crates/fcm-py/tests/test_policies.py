import pickle

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest

import fcmkit

SENSES = ["position", "speed", "angle", "spin"]


@pytest.mark.parametrize(
    ("method", "settings"),
    [("actor-critic", {"episodes": 300}), ("swarm", {"episodes": 3, "generations": 10})],
)
def test_the_pole_is_balanced(method, settings):
    env = gym.make("CartPole-v1", max_episode_steps=200)
    policy = fcmkit.learn_policy(env, method, senses=SENSES, actions=["left", "right"], **settings)
    # A random policy lasts for about 22 steps.
    assert policy.mean_return(env, episodes=20) > 150
    states = np.random.default_rng(0).normal(0, 0.2, (50, 4))
    in_words = policy.rules().predict(pd.DataFrame(states, columns=SENSES))
    copy = pickle.loads(pickle.dumps(policy))
    assert [["left", "right"][copy(state)] for state in states] == in_words.tolist()


def test_discrete_observations_each_get_their_own_rule():
    env = gym.make("FrozenLake-v1", is_slippery=False)
    policy = fcmkit.learn_policy(env, "q-learning", exploration=0.9)
    assert policy.mean_return(env, episodes=1) == 1


@pytest.mark.parametrize(
    "name", ["Pendulum-v1", "Blackjack-v1", "Taxi-v4", "MountainCarContinuous-v0"]
)
def test_any_spaces_give_actions_that_the_environment_takes(name):
    env = gym.make(name, max_episode_steps=20)
    policies = [fcmkit.learn_policy(env, episodes=5, seed=4) for _ in range(2)]
    assert env.action_space.contains(policies[0](env.reset(seed=1)[0]))
    assert str(policies[0].rules()) == str(policies[1].rules())


@pytest.mark.parametrize("method", ["ant-colony", "aric", "garic", "rfalcon", "facrln", "ifrl"])
@pytest.mark.parametrize("name", ["Pendulum-v1", "CartPole-v1", "FrozenLake-v1"])
def test_every_method_gives_actions_that_the_environment_takes(name, method):
    env = gym.make(name, max_episode_steps=20)
    policy = fcmkit.learn_policy(env, method, episodes=5)
    observation = env.reset(seed=1)[0]
    assert env.action_space.contains(policy(observation))
    assert pickle.loads(pickle.dumps(policy))(observation) == policy(observation)


def test_given_rules_are_tuned_and_a_controller_acts_as_its_rules_say():
    given = fcmkit.RuleBase("""
        input place
        input speed
          back: falling -0.01 0.01
          forth: rising -0.01 0.01
        output throttle
          reverse: triangle -1 -0.8 -0.6
          ahead: triangle 0.6 0.8 1
        IF speed is back THEN throttle is reverse
        IF speed is forth THEN throttle is ahead
    """)
    env = gym.make("MountainCarContinuous-v0", max_episode_steps=20)
    names = {"senses": ["place", "speed"], "actions": ["throttle"]}
    policy = fcmkit.learn_policy(env, "garic", rules=given, episodes=2, **names)
    in_words = policy.rules().predict({"place": [0.0], "speed": [0.002]})
    assert policy([0.0, 0.002]) == pytest.approx(in_words, abs=1e-6)
    assert policy([0.0, -0.05])[0] < 0 < policy([0.0, 0.05])[0]
    with pytest.raises(ValueError, match="makes its own rules"):
        fcmkit.learn_policy(env, "facrln", rules=given, **names)


def test_an_environments_own_error_comes_through():
    class Broken(gym.Wrapper):
        def step(self, action):
            raise KeyError("no such joint")

    with pytest.raises(KeyError, match="joint"):
        fcmkit.learn_policy(Broken(gym.make("MountainCar-v0")))
    with pytest.raises(TypeError, match="episode"):
        fcmkit.learn_policy(gym.make("MountainCar-v0"), episode=3)
