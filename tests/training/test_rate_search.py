import numpy as np
import pytest

import workbench as wb


def test_the_search_leaves_the_model_untouched_and_its_rate_trains_well(data, network, weights):
    model = network()
    search = wb.Trainer(model, batch_size=32).find_learning_rate(*data)
    assert weights(model).tobytes() == weights(network()).tobytes()

    def final_loss(rate):
        trainer = wb.Trainer(network(), optimizer=wb.optim.AdamW(rate), batch_size=32, epochs=15)
        return trainer.fit(*data).latest["loss"]

    others = [final_loss(search.suggestion * factor) for factor in (0.01, 100)]
    assert final_loss(search.suggestion) < min(others)
    assert wb.plot(search).axes[0].lines[-1].get_xdata()[0] == search.suggestion


def test_the_losses_are_those_of_training_at_these_rates(data, network):
    options = {"batch_size": 999, "optimizer": wb.optim.AdamW(1e-3)}
    search = wb.Trainer(network(), **options).find_learning_rate(*data, low=1e-3, high=1, steps=10)
    rates = np.geomspace(1e-3, 1, 10)
    steering = wb.callbacks.Replay([(n, "set_learning_rate", r) for n, r in enumerate(rates)])
    run = wb.Trainer(network(), callbacks=[steering], **options).fit(*data)
    np.testing.assert_allclose(search.history.learning_rate, rates)
    np.testing.assert_allclose(search.history.loss, run.history.loss, rtol=1e-5)


def test_a_search_that_only_diverges_ends_early_and_suggests_nothing(data, network, weights):
    model = network(1)
    search = wb.Trainer(model, loss="mse").find_learning_rate(*data, low=1e20, high=1e30)
    assert (search.suggestion, len(search.history)) == (None, 2)
    assert weights(model).tobytes() == weights(network(1)).tobytes()
    assert search._repr_html_().startswith("<img")


def test_bad_searches_are_explained(data, network):
    trainer = wb.Trainer(network(), epochs=10**9)
    with pytest.raises(ValueError, match=r"low must be above 0 and below high \(0.1\), not 1"):
        trainer.find_learning_rate(*data, low=1, high=0.1)
    run = trainer.start(*data)
    with pytest.raises(wb.errors.StateError, match="another run is still training this model"):
        trainer.find_learning_rate(*data)
    run.stop()
