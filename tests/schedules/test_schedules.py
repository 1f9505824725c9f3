import numpy as np
import pytest

import workbench as wb
from workbench import schedules

STEPS = 60

EVERY_KIND = [
    schedules.Constant(),
    schedules.Step(every=7, factor=0.5),
    schedules.Exponential(factor=0.9),
    schedules.Linear(floor=0.1, steps=40),
    schedules.Cosine(floor=0.1),
    schedules.CosineRestarts(period=5, growth=2, floor=0.1),
    schedules.OneCycle(),
    schedules.OnPlateau("loss", patience=2),
    schedules.Warmup(0.1, then=schedules.Step(every=0.25)),
]


def factors(schedule, steps=STEPS):
    return [schedule(step, steps) for step in range(steps)]


def pytorch(torch, name, **options):
    optimizer = torch.optim.SGD([torch.zeros(1)], lr=1)
    schedule = getattr(torch.optim.lr_scheduler, name)(optimizer, **options)
    optimizer.step()
    return optimizer.param_groups[0], schedule


def test_the_list_has_every_schedule():
    kinds = {type(schedule).__name__ for schedule in EVERY_KIND}
    assert kinds == set(schedules.__all__) - {"Schedule"}


@pytest.mark.parametrize(
    ("ours", "name", "options"),
    [
        (EVERY_KIND[1], "StepLR", {"step_size": 7, "gamma": 0.5}),
        (EVERY_KIND[2], "ExponentialLR", {"gamma": 0.9}),
        (EVERY_KIND[3], "LinearLR", {"start_factor": 1, "end_factor": 0.1, "total_iters": 40}),
        (EVERY_KIND[4], "CosineAnnealingLR", {"T_max": STEPS, "eta_min": 0.1}),
        (EVERY_KIND[5], "CosineAnnealingWarmRestarts", {"T_0": 5, "T_mult": 2, "eta_min": 0.1}),
        (schedules.CosineRestarts(period=0.25), "CosineAnnealingWarmRestarts", {"T_0": 15}),
        (EVERY_KIND[6], "OneCycleLR", {"max_lr": 1, "total_steps": STEPS}),
    ],
)
def test_factors_are_those_of_pytorch(torch, ours, name, options):
    group, theirs = pytorch(torch, name, **options)
    for factor in factors(ours):
        assert factor == pytest.approx(group["lr"], rel=1e-9)
        theirs.step()


@pytest.mark.parametrize("cooldown", [0, 2])
def test_a_plateau_cuts_the_rate_when_pytorch_does(torch, cooldown):
    ours = schedules.OnPlateau(factor=0.5, patience=3, cooldown=cooldown, floor=0.01)
    group, theirs = pytorch(
        torch,
        "ReduceLROnPlateau",
        factor=0.5,
        patience=2,
        cooldown=cooldown,
        min_lr=0.01,
        threshold=0,
    )
    losses = np.random.default_rng(0).normal(size=80) + np.linspace(9, 5, 80)
    for epoch, loss in enumerate(losses, start=1):
        ours = ours.after_epoch({"epoch": epoch, "val_loss": loss})
        theirs.step(loss)
        assert ours(0, 1) == group["lr"]
    assert group["lr"] == 0.01


@pytest.mark.parametrize("schedule", EVERY_KIND, ids=repr)
def test_any_schedule_takes_a_warm_up(schedule):
    rise = [share * schedule(0, STEPS) for share in (0.25, 0.5, 0.75, 1)]
    assert factors(schedules.Warmup(4, then=schedule), STEPS + 4) == rise + factors(schedule)


@pytest.mark.parametrize("schedule", EVERY_KIND, ids=repr)
def test_factors_stay_between_zero_and_one_in_any_run_and_past_its_end(schedule):
    for steps in (1, 2, 3, 1000):
        assert all(0 <= schedule(step, steps) <= 1 for step in (0, 1, steps - 1, steps, 10**12))


@pytest.mark.parametrize("schedule", EVERY_KIND, ids=repr)
def test_schedules_print_save_and_plot(schedule, tmp_path):
    assert eval(repr(schedule), dict(vars(schedules))) == schedule
    wb.save(schedule, tmp_path / "schedule")
    assert wb.load(tmp_path / "schedule") == schedule
    drawn = schedule.plot(STEPS, learning_rate=2).axes[0].lines[0].get_ydata()
    if schedule.metric_names:
        assert (drawn[0], drawn[-1]) == pytest.approx((2, 2e-9))
    else:
        assert list(drawn[:-1]) == [2 * factor for factor in factors(schedule)]
    assert wb.plot(schedule).get_suptitle().startswith(type(schedule).__name__)


def test_a_share_of_the_run_is_not_rounded_up_by_its_last_bit():
    assert schedules.Warmup(0.07)(6, 100) == 1


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: schedules.Step(every=0), "every must be at least 1, not 0"),
        (lambda: schedules.Step(every=2, factor=2), "factor must be above 0 and at most 1"),
        (lambda: schedules.Exponential(factor=0), "factor must be above 0"),
        (lambda: schedules.Linear(floor=1), "floor must be at least 0 and below 1"),
        (lambda: schedules.CosineRestarts(period=5, growth=1.5), "growth must be a whole number"),
        (lambda: schedules.OneCycle(rise=2.0), "rise must be a share"),
        (lambda: schedules.OnPlateau(mode="up"), 'mode must be "auto", "min" or "max"'),
        (lambda: schedules.Cosine().plot(0), "steps must be at least 1"),
    ],
)
def test_bad_settings_are_explained(make, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        make()
