"""The scene's defaults, delays, sensors and changes are kept, beside what MuJoCo does alone."""

import mujoco
import numpy as np
import pytest
from scenes import same_state, table

import foldpress

FINGER = """<body pos=".02 .02 .008"><joint name="z" type="slide" damping="20"/>
  <geom name="tip" size=".005" mass=".1"/><site name="skin" size=".007"/></body>"""
AWAY = {"pos": (1, 0, 0)}


def scene(rest="", bodies=FINGER, contact="ipc_retry", **placing):
    spec, press = table(bodies, rest, step=0.02), ["tip"] * (bodies == FINGER)
    placed = foldpress.add_sheet(
        spec, foldpress.make_sheet(40, 40), support="table", press=press, **placing
    )
    return foldpress.Simulation(spec, placed, contact=contact)


@pytest.mark.parametrize(
    "default",
    [
        '<contact selfcollide="none" margin=".002" gap=".001"/>',
        '<elasticity young="1e5" elastic2d="both" damping="1"/>',
        '<edge damping="1"/>',
    ],
)
def test_the_scenes_flex_defaults_do_not_reach_the_papers_flex(default):
    theirs, plain = (
        scene(rest, contact="default")
        for rest in (f"<default><flex>{default}</flex></default>", "")
    )
    for simulation in (theirs, plain):
        simulation.step(0.3)
    assert np.array_equal(theirs.model.flex_selfcollide, plain.model.flex_selfcollide)
    assert same_state(theirs.get_state(), plain.get_state())


@pytest.mark.parametrize("step", [0.02, 0.005, 0.0013])
def test_delays_keep_their_length_in_shorter_steps(step):
    simulation = scene(
        """<actuator><motor joint="z" delay=".1" nsample="6"/></actuator>
        <sensor><clock delay=".06" nsample="4" interp="linear"/></sensor>""",
        **AWAY,
    )
    data = simulation.data
    for _ in range(round(0.213 / step)):
        simulation.step(step)
    data.ctrl[0], start = 1, data.time
    while not data.actuator_force[0]:
        simulation.step(step)
        assert data.sensordata[0] == pytest.approx(data.time - step - 0.06, abs=1e-5)
    assert data.time - step - start == pytest.approx(0.1 + step / 2, abs=step / 2 + 1e-9)


def test_touch_and_tactile_sensors_feel_paper_as_they_feel_the_table():
    sensors = """
    <asset><mesh name="pad" builtin="sphere" params="2" scale=".005 .005 .005"/></asset>
    <sensor><touch site="skin"/><touch site="skin" delay=".1" nsample="6"/>
    <touch site="skin" interval=".04" nsample="2"/><tactile geom="tip" mesh="pad"/></sensor>"""
    on_paper, bare = scene(sensors), scene(sensors, **AWAY)
    readings = np.array(
        [(on_paper.step(), on_paper.data.sensordata[:2].copy())[1] for _ in range(30)]
    )
    bare.step(0.6)
    first, delayed = (readings > 0).argmax(axis=0)
    assert delayed - first == 6  # five steps, and the one by which the engine's sensors lag
    for sensor in range(4):
        felt, usual = (one.data.sensor(sensor).data for one in (on_paper, bare))
        assert felt.max() == pytest.approx(usual.max(), rel=0.1) and usual.max() > 0
        assert felt.argmax() == usual.argmax()


@pytest.mark.parametrize(
    "lens",
    [
        'fovy="40"',
        'projection="orthographic" fovy=".05"',
        'sensorsize=".004 .003" focal=".005 .006" principal=".0018 .0016"',
    ],
)
def test_rangefinders_see_paper_as_they_see_a_thin_box(lens):
    eyes = f"""<body pos=".022 .017 .15" euler="10 5 20"><site name="eye" zaxis="0 0 -1"/>
    <camera name="lens" resolution="7 5" {lens}/></body>"""
    sensors = """<sensor><rangefinder site="eye"/>
    <rangefinder camera="lens" data="dist dir origin point normal depth"/></sensor>"""
    box = '<geom type="box" pos=".02 .02 .0501155" size=".02 .02 .0000525"/>'
    paper, solid = scene(sensors, eyes, pos=(0, 0, 0.05)), scene(sensors, eyes + box, **AWAY)
    assert paper.data.sensordata == pytest.approx(solid.data.sensordata, abs=1e-5)
    assert np.ptp(paper.data.sensordata[1::14]) > 0.04  # some rays pass it
    paper.step(0.3)
    assert paper.data.sensordata[0] > 0.15


@pytest.mark.parametrize("criteria", ['geom1="tip"', 'geom2="tip"', 'site="skin" geom2="tip"'])
@pytest.mark.parametrize("reduction", ["netforce", "maxforce"])
def test_a_contact_sensor_reads_on_paper_as_on_the_bare_table(criteria, reduction):
    sensor = f"""<sensor><contact {criteria} reduce="{reduction}"
    data="force torque pos normal"/></sensor>"""
    model = table(FINGER, sensor, step=0.02).compile()
    mujoco.mj_step(model, stock := mujoco.MjData(model), 30)
    assert np.abs(stock.sensordata[:3]).max() == pytest.approx(0.981, rel=0.01)
    for pos in ((0.003, 0.004, 0), (1, 0, 0)):  # under the finger, and elsewhere on the table
        simulation = scene(sensor, pos=pos)
        simulation.step(0.6)
        assert simulation.data.sensordata == pytest.approx(stock.sensordata, abs=0.01)


def test_a_fixed_scale_weighs_the_paper_with_its_load():
    scale = """<body><geom type="box" pos=".02 .02 .001" size=".03 .03 .001" mass="0.1"/>
    <site name="top" type="box" pos=".02 .02 .001" size=".03 .03 .002"/></body>"""
    sensors = '<sensor><touch site="top"/><force site="top"/></sensor>'
    simulation = scene(sensors, FINGER + scale, pos=(0, 0, 0.002))
    simulation.step(0.5)
    load = 9.81 * (0.1 + 0.08 * 0.04**2)
    assert simulation.data.sensordata[[0, 3]] == pytest.approx([load, load + 0.981], rel=1e-3)


def test_an_export_keeps_what_was_changed_in_the_model(tmp_path):
    simulation = scene('<actuator><position joint="z" kp="10"/></actuator>')
    model = simulation.model
    model.opt.gravity[2], model.geom("table").friction[0], model.dof_damping[0] = -1.62, 0.2, 3
    model.actuator_gainprm[0, 0], model.site("skin").size[0] = 40, 0.01
    simulation.step()
    with pytest.warns(UserWarning, match="ignores geoms that move"):
        path = foldpress.export_scene(simulation, tmp_path / "scene.xml")
    out = mujoco.MjModel.from_xml_path(str(path))
    assert (out.opt.gravity[2], out.geom("table").friction[0], out.dof_damping[0]) == (
        -1.62,
        0.2,
        3,
    )
    assert (out.actuator_gainprm[0, 0], out.site("skin").size[0]) == (40, 0.01)

    model.geom("tip").size[0] = 0.004  # from which the compiler would find another inertia
    with pytest.warns(UserWarning) as caught:
        path = foldpress.export_scene(simulation, tmp_path / "scene.xml")
    assert "MJCF cannot carry your change" in str(caught[0].message)
    assert mujoco.MjModel.from_binary_path(str(path)).geom("tip").size[0] == 0.004
