"""What robot files mean, with MuJoCo as the oracle. The random files are seeded, and Gymnasium's come with it."""

from pathlib import Path

import gymnasium
import mujoco
import numpy as np
import pytest
import scree

GYMNASIUM = Path(gymnasium.__file__).parent / "envs/mujoco/assets"
FINE = 100  # of MuJoCo's steps in one of scree's


def words(numbers):
    return " ".join(f"{number:.6g}" for number in np.ravel(numbers))


class Pair:
    """One file in both engines. MuJoCo's constraints are made as hard as its step allows."""

    def __init__(self, file, contacts=False, settings=None, **keys):
        self.model = model = mujoco.MjModel.from_xml_path(str(file))
        model.opt.timestep, model.opt.integrator = 1 / (60 * FINE), mujoco.mjtIntegrator.mjINT_IMPLICITFAST
        model.opt.disableflags |= 0 if contacts else int(mujoco.mjtDisableBit.mjDSBL_CONTACT)
        model.jnt_margin = model.geom_margin = 0
        for name in ("jnt_sol{}", "dof_sol{}", "eq_sol{}", "tendon_sol{}_lim", "tendon_sol{}_fri", "geom_sol{}"):
            getattr(model, name.format("ref"))[:] = [4 * model.opt.timestep, 1]
            getattr(model, name.format("imp"))[:] = [0.9999, 0.9999, 0.001, 0.5, 2]
        self.data = mujoco.MjData(model)
        robot = {"file": str(file), **keys} | ({} if contacts else {"mask": 0})
        self.world = scree.World({"settings": settings or {}, "robots": [robot]})
        self.robot = self.world.robot()

    def positions(self, qpos):
        """MuJoCo's quaternions begin with w."""
        result = qpos.copy()
        for joint in self.robot.joints:
            if joint.type in ("free", "ball"):
                result[joint.positions][-4:] = np.roll(result[joint.positions][-4:], -1)
        return result

    def start(self, random, speed=0.5):
        model, data = self.model, self.data
        if model.neq == 0:
            mujoco.mj_integratePos(model, data.qpos, random.normal(size=model.nv), 0.2)
            data.qvel = speed * random.normal(size=model.nv)
        for joint in np.flatnonzero(model.jnt_limited):
            lower, upper = model.jnt_range[joint]
            data.joint(joint).qpos = lower + (upper - lower) * random.uniform(0.4, 0.6)
        self.robot.reset(self.positions(data.qpos), data.qvel)

    def control(self, controls):
        self.data.ctrl = controls
        self.robot.set("controls", controls)

    def apart(self):
        """The furthest that a named link is from MuJoCo's, in m."""
        mujoco.mj_kinematics(self.model, self.data)
        poses = self.robot.get("link_poses")
        names = {self.model.body(body).name for body in range(1, self.model.nbody)} - {""}
        return max(
            np.linalg.norm(poses[self.robot.links.index(name), :3] - self.data.body(name).xpos) for name in names
        )

    def run(self, steps):
        worst = 0
        for _ in range(steps):
            self.world.step()
            mujoco.mj_step(self.model, self.data, FINE)
            worst = max(worst, self.apart())
        return worst


def random_mjcf(random, root="", kinds=("hinge", "hinge", "slide", "ball"), passive=True):
    """A tree with every kind of geom and every way of writing a turn, and the names of its hinges and sliders."""
    names = []

    def place():
        form, count = [("quat", 4), ("euler", 3), ("axisangle", 4), ("xyaxes", 6), ("zaxis", 3)][random.integers(5)]
        return f'pos="{words(random.uniform(-0.2, 0.2, 3))}" {form}="{words(random.uniform(-90, 90, count))}"'

    def joint(name, kind):
        names.extend([name] * (kind != "ball"))
        own = f'axis="{words(random.normal(size=3))}" ref="0.1" springref="0.2"' if kind != "ball" else ""
        return f'<joint name="{name}" type="{kind}" pos="{words(random.uniform(-0.05, 0.05, 3))}" {own}/>'

    def body(name, depth):
        kind = random.choice(kinds)
        joints = root if root and depth == 0 else joint(name, kind)
        joints += joint(name + "+", "hinge") if kind != "ball" and depth > 0 and random.random() < 0.4 else ""
        shapes = random.choice(["sphere", "capsule", "box", "cylinder", "ellipsoid"], random.integers(1, 3))
        geoms = "".join(
            f'<geom type="{shape}" size="{words(random.uniform(0.04, 0.1, 3))}" {place()}/>' for shape in shapes
        )
        children = "".join(body(f"{name}{i}", depth + 1) for i in range(random.integers(1, 3) if depth < 2 else 0))
        group = 'childclass="stiff"' if passive and random.random() < 0.3 else ""
        return f'<body name="{name}" {place()} {group}>{joints}{geoms}{children}</body>'

    defaults = """<joint armature="0.02" damping="0.2"/>
        <default class="stiff"><joint stiffness="10"/><geom density="2500"/></default>"""
    text = f"""<compiler eulerseq="zYx"/><default>{defaults if passive else ""}</default>
        <worldbody>{body("b", 0)}</worldbody>"""
    return text, names


def written(folder, text, name="robot.xml"):
    (folder / name).write_text(text if name.endswith("urdf") else f"<mujoco>{text}</mujoco>")
    return folder / name


@pytest.mark.parametrize("seed", range(12))
def test_random_trees_stand_and_swing_as_in_mujoco(tmp_path, seed):
    random = np.random.default_rng(seed)
    text, names = random_mjcf(random, "<freejoint/>" if seed % 3 == 0 else "")
    kinds = [
        'motor gear="2"',
        'position kp="30" kv="2"',
        'position kp="50" dampratio="2"',
        'velocity kv="1"',
        'general gainprm="5" biastype="affine" biasprm="1 -8 -1"',
    ]
    actuators = "".join(f'<{random.choice(kinds)} joint="{name}" ctrlrange="-0.3 0.2"/>' for name in names)
    pair = Pair(written(tmp_path, f"{text}<actuator>{actuators}</actuator>"))
    assert pair.apart() < 1e-6
    pair.start(random)
    assert pair.apart() < 1e-6
    pair.control(random.uniform(-0.5, 0.5, len(names)))
    assert pair.run(24) < 0.01


@pytest.mark.parametrize("seed", range(6))
def test_holding_torques_are_mujocos_within_one_percent(tmp_path, seed):
    random = np.random.default_rng(seed)
    text, names = random_mjcf(random, kinds=("hinge", "hinge", "slide"), passive=False)
    actuators = "".join(f'<position joint="{name}" kp="1e5" kv="1e3"/>' for name in names)
    pair = Pair(written(tmp_path, f"{text}<actuator>{actuators}</actuator>"))
    pair.start(random, speed=0)
    pair.control(pair.data.qpos)
    pair.world.step(30)
    pair.data.qpos = pair.robot.get("positions")
    mujoco.mj_forward(pair.model, pair.data)
    assert pair.robot.get("efforts") == pytest.approx(pair.data.qfrc_bias, rel=0.01, abs=2e-3)


@pytest.mark.parametrize("seed", range(4))
def test_random_urdf_arms_swing_as_in_mujoco(tmp_path, seed):
    random = np.random.default_rng(seed)

    def origin():
        return f'<origin xyz="{words(random.uniform(-0.2, 0.2, 3))}" rpy="{words(random.uniform(-3, 3, 3))}"/>'

    text = '<robot name="r"><mujoco><compiler fusestatic="false"/></mujoco><link name="0"/>'
    for i, kind in enumerate(random.permutation(["revolute", "continuous", "prismatic", "fixed", "revolute"]), 1):
        inertia = '<inertia ixx="0.02" iyy="0.03" izz="0.025" ixy="0.004" ixz="-0.003" iyz="0.002"/>'
        text += f"""<link name="{i}">
            <inertial>{origin()}<mass value="{random.uniform(0.5, 3)}"/>{inertia}</inertial></link>
            <joint name="j{i}" type="{kind}"><parent link="{i - 1}"/><child link="{i}"/>{origin()}
            <axis xyz="{words(random.normal(size=3))}"/><dynamics damping="0.1" friction="0.2"/>
            <limit lower="-5" upper="5" effort="9" velocity="9"/></joint>"""
    pair = Pair(written(tmp_path, text + "</robot>", "robot.urdf"))
    pair.start(random)
    assert pair.apart() < 1e-6
    assert pair.run(24) < 0.01


@pytest.mark.parametrize("file", sorted(GYMNASIUM.glob("*.xml")), ids=lambda file: file.stem)
def test_gymnasiums_models_move_as_in_mujoco(file):
    random = np.random.default_rng(0)
    pair = Pair(file)
    pair.start(random)
    assert pair.apart() < 1e-6
    pair.control(random.uniform(-0.1, 0.1, pair.model.nu))
    assert pair.run(20) < 0.01


ARMS = "".join(
    f"""<body name="{name}" pos="{x} 0 1" gravcomp="{lift}"><joint name="{name}" axis="0 1 0" damping="0.05"/>
        <geom type="capsule" fromto="0 0 0 0.1 0 -0.3" size="0.03"/>{more}</body>"""
    for name, x, lift, more in [
        ("a", 0, 0, '<body name="rod" pos="0.1 0 -0.3"><joint axis="0 1 0"/><geom size="0.04" pos="0.2 0 0"/></body>'),
        ("b", 0.4, 0.7, ""),
    ]
)
TENDON = '<tendon><fixed name="t" {}><joint joint="a" coef="1"/><joint joint="b" coef="-0.5"/></fixed></tendon>'


@pytest.mark.parametrize(
    "sections",
    [
        '<equality><joint joint1="a" joint2="b" polycoef="0 -2"/></equality>',
        '<equality><connect body1="rod" body2="b" anchor="0.4 0 0"/></equality>',
        '<equality><weld body1="rod" body2="a"/></equality>',
        TENDON.format('stiffness="5" damping="0.2" springlength="0.3"'),
        TENDON.format('range="-0.1 0.1" frictionloss="0.1"'),
        TENDON.format("") + '<actuator><position tendon="t" kp="20" gear="2" forcerange="-0.2 0.5"/></actuator>',
        '<actuator><position joint="a" kp="20" dampratio="1"/><motor joint="a"/></actuator>',
        '<option density="1000" viscosity="0.5"/>',
    ],
)
def test_couplings_and_passive_forces_act_as_in_mujoco(tmp_path, sections):
    pair = Pair(written(tmp_path, f"<worldbody>{ARMS}</worldbody>{sections}"), settings={"substeps": FINE})
    pair.control(np.full(pair.model.nu, 0.4))
    assert pair.run(40) < 0.002
    assert abs(pair.data.qpos).max() > 0.02


@pytest.mark.parametrize("kind", ["mesh", "box", "capsule", "cylinder", "sphere", "ellipsoid"])
def test_a_mesh_and_what_is_fitted_to_it_swing_as_in_mujoco(tmp_path, kind):
    (tmp_path / "wedge.obj").write_text("v 0 0 0\nv 4 0 0\nv 0 2 0\nv 1 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
    text = f"""<asset><mesh file="wedge.obj" scale="0.1 0.1 0.1"/></asset><worldbody><body name="a">
        <joint type="ball" stiffness="0.2"/><geom type="{kind}" mesh="wedge" euler="10 20 30"/>
        <body name="tip" pos="0.3 0.2 0.1"/></body></worldbody>"""
    assert Pair(written(tmp_path, text)).run(30) < 0.005


def test_a_keyframe_and_contact_filters_are_as_in_mujoco(tmp_path):
    balls = "".join(
        f'<body name="{i}" pos="{i} 0 0.3"><joint type="slide"/><geom size="0.1" {bits}/></body>'
        for i, bits in enumerate(["", 'contype="2" conaffinity="2"', 'contype="0"', ""])
    )
    text = f"""<worldbody><body name="floor"><geom type="plane" size="1 1 1"/></body>{balls}</worldbody>
        <contact><exclude body1="floor" body2="3"/></contact>
        <keyframe><key name="up" qpos="0.1 0 0.2 0" qvel="0 1 -1 0"/></keyframe>"""
    pair = Pair(written(tmp_path, text), contacts=True, keyframe="up")
    mujoco.mj_resetDataKeyframe(pair.model, pair.data, 0)
    assert pair.run(30) < 0.01
    assert list(pair.robot.get("positions") > -0.21) == [True, False, True, False]
