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


def test_an_environments_own_error_comes_through():
    class Broken(gym.Wrapper):
        def step(self, action):
            raise KeyError("no such joint")

    with pytest.raises(KeyError, match="joint"):
        fcmkit.learn_policy(Broken(gym.make("MountainCar-v0")))
    with pytest.raises(TypeError, match="episode"):
        fcmkit.learn_policy(gym.make("MountainCar-v0"), episode=3)
