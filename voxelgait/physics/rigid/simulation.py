"""Rigid robots in motion."""

import copy
import math
from collections.abc import Callable, Sequence
from typing import Any

import mujoco
import numpy as np

from voxelgait.errors import BlewUp, SceneError, suggest
from voxelgait.physics.control.network import Brain
from voxelgait.physics.frame import Array, Frame, Lines
from voxelgait.physics.rigid.drawing import Picture, Pose, arrows
from voxelgait.physics.rigid.machine import build_model, motorised
from voxelgait.physics.rigid.motors import Motors
from voxelgait.physics.rigid.scene import RigidScene
from voxelgait.physics.rigid.senses import Senses
from voxelgait.physics.simulation import Input, Level, Pull, Simulation, steps_until

WHOLE_STATE = mujoco.mjtState.mjSTATE_INTEGRATION
PULL_RATE = 5.0  # rad/s, at which a pulled robot swings to the hand

# Left alone, MuJoCo writes its warnings to a file in the working folder. They are reported as BlewUp instead.
if mujoco.get_mju_user_warning() is None:
    mujoco.set_mju_user_warning(lambda message: None)


class RigidSimulation(Simulation[RigidScene]):
    """A step is one update, as in Pyrosim: read the sensors, run the network, set the motors, move.

    Time advances in the solver's shorter steps, and sensors and neurons hold between updates.
    Takes Pull on a body, and Level, from -1 to 1, on an actuator that has a motor neuron.
    """

    def __init__(self, scene: RigidScene, seed: int = 0, threads: int | None = None) -> None:
        super().__init__(scene, seed, threads)
        self._ticks = 0
        self._brain = Brain(scene.network)
        self._build(scene)
        self._held: dict[str, float] = {}
        self._pulls: dict[int, Array] = {}
        self._heading = 0.0
        self._update()

    @property
    def time(self) -> float:
        return self._ticks * self._tick

    @property
    def steps(self) -> int:
        return self._ticks // self._substeps

    def frame(self, field: str = "") -> Frame:
        data, scene = self._data, self.scene
        positions, rotations = data.xpos[self._bodies], data.xmat[self._bodies].reshape(-1, 3, 3)
        rays = [key for key, sensor in scene.sensors.items() if sensor.type == "ray"]
        ranges = dict(zip(rays, self._read([f"sensor.{key}" for key in rays]), strict=True))
        thrusts = {
            key: data.actuator(key).ctrl[0] / (max(abs(thruster.low), abs(thruster.high)) or 1)
            for key, thruster in scene.thrusters.items()
        }
        # On a copy, so that looking cannot change the run.
        self._spare = copy.copy(data)
        mujoco.mj_forward(self._model, self._spare)
        values = None
        if field == "contact":
            values = np.isin(self._bodies, self._model.geom_bodyid[self._spare.contact.geom]).astype(float)
        elif field == "speed":
            values = np.array([math.hypot(*self._velocity(self._spare, body)) for body in self._bodies])
        pose = Pose(positions, rotations, self.time, ranges, thrusts, values, self._contact_forces())
        return self._picture.frame(pose, field)

    def _build(self, scene: RigidScene) -> None:
        try:
            self._model = model = build_model(scene)
        except ValueError as error:
            raise SceneError(f"MuJoCo cannot build this scene. {error}") from None
        self._data, self._spare = mujoco.MjData(model), mujoco.MjData(model)
        self._substeps, self._tick = scene.substeps(), float(model.opt.timestep)
        self._bodies: Array = np.array([model.body(f"body {key}").id for key in scene.bodies], int)
        self._rows = {key: row for row, key in enumerate(scene.bodies)}
        masses = {key: body.mass for key, body in scene.bodies.items()}
        self._lead = self._rows.get(scene.follow or max(masses, key=masses.__getitem__, default=""))
        self._pushes = [
            (steps_until(push.start, scene.network.interval), push) for push in scene.pushes.values()
        ]
        self._picture: Picture = Picture(scene)
        self._senses = Senses(scene, model, self._data)
        self._motors = Motors(scene, self._brain.outputs, model, self._data)
        self._readers: dict[str, Callable[[], float]] = {}
        self._warnings = self._data.warning.number

    def _advance_to(self, time: float) -> None:
        last = steps_until(time, self._tick)
        while self._ticks < last:
            ticks = (
                1 if self._pulls else min(last - self._ticks, -self._ticks % self._substeps or self._substeps)
            )
            if self._pushes or self._pulls:
                self._load()
            try:
                mujoco.mj_step(self._model, self._data, ticks)
            except mujoco.FatalError as error:
                raise BlewUp(f"MuJoCo gave up at {self.time:.3g} s: {error}") from None
            self._ticks += ticks
            if self._warnings.any():
                raise self._failure()
            if self._ticks % self._substeps:
                mujoco.mj_kinematics(self._model, self._data)
            else:
                self._update()

    def _update(self) -> None:
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_collision(self._model, self._data)
        self._senses.read()
        self._heading = self._turned()
        self._brain.update(self._read(self._brain.inputs))
        self._drive()

    def _drive(self) -> None:
        commands = self._brain.commands
        for key, level in self._held.items():
            commands[self._brain.outputs.index(key)] = level
        self._motors.drive(commands)

    def _load(self) -> None:
        """Set the forces from outside."""
        data, interval = self._data, self.scene.network.interval
        data.xfrc_applied[:] = 0
        for first, push in self._pushes:
            if 0 <= self.steps - first < max(1, round(push.duration / interval)):
                data.xfrc_applied[self._bodies[self._rows[push.body]], :3] += push.force
        if self._pulls:
            mujoco.mj_comPos(self._model, data)
            mujoco.mj_comVel(self._model, data)
        for row, target in self._pulls.items():
            body = self._bodies[row]
            whole = self._model.body_subtreemass[self._model.body_rootid[body]]
            # A light limb can take only so much in one step, however heavy the robot behind it.
            limb = self._picture.masses[row]
            stiffness = min(whole * PULL_RATE**2, 0.25 * limb / self._tick**2)
            damping = min(2 * math.sqrt(stiffness * whole), 0.5 * limb / self._tick)
            pull = stiffness * (target - data.xpos[body]) - damping * self._velocity(data, body)
            data.xfrc_applied[body, :3] += pull

    def _velocity(self, data: Any, body: int) -> Array:
        twist = np.empty(6)
        mujoco.mj_objectVelocity(self._model, data, mujoco.mjtObj.mjOBJ_XBODY, body, twist, False)
        return twist[3:]

    def _contact_forces(self) -> Lines:
        """Arrows from the contacts, the weight of the heaviest robot being as long as a body."""
        contacts, wrench = self._spare.contact, np.empty(6)
        forces = np.zeros((len(contacts), 3))
        for index, axes in enumerate(contacts.frame):
            mujoco.mj_contactForce(self._model, self._spare, index, wrench)
            forces[index] = wrench[:3] @ axes.reshape(3, 3)
        weight = self._model.body_subtreemass[self._bodies].max(initial=1e-9) * (
            abs(self.scene.world.gravity) or 1
        )
        length = 4 * self._model.geom_rbound.max(initial=0)
        return arrows(contacts.pos.copy(), contacts.pos + forces * length / weight)

    def _failure(self) -> BlewUp:
        sorts = mujoco.mjtWarning
        if self._warnings[sorts.mjWARN_CONTACTFULL] or self._warnings[sorts.mjWARN_CNSTRFULL]:
            return BlewUp(f"There are too many contacts at {self.time:.3g} s. Let fewer groups collide.")
        advice = "Lower solver.longest_step, or the speeds and forces of the lightest bodies' motors."
        return BlewUp(f"The motion became unstable at {self.time:.3g} s. {advice}")

    def _turn(self, row: int | None) -> Array:
        """The rotation of a body since the start."""
        if row is None:
            return np.eye(3)
        return self._data.xmat[self._bodies[row]].reshape(3, 3) @ self._picture.rest.rotations[row].T

    def _yaw(self, row: int | None) -> float:
        turn = self._turn(row)
        return math.atan2(turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1])

    def _turned(self) -> float:
        """The heading of the followed or heaviest body. It counts whole turns from update to update."""
        return self._heading + math.remainder(self._yaw(self._lead) - self._heading, math.tau)

    def _read(self, signals: Sequence[str]) -> list[float]:
        readers = self._readers
        return [(readers.get(name) or readers.setdefault(name, self._reader(name)))() for name in signals]

    def _reader(self, name: str) -> Callable[[], float]:
        data, start = self._data, self._picture.rest.positions
        match name.split("."):
            case ["sensor", *_]:
                place = self._senses.places[name]
                return lambda: self._senses.values[place]
            case ["neuron", _]:
                place = self._brain.signals[name]
                return lambda: self._brain.values[place]
            case ["joint", key]:
                position = data.joint(key).qpos
                return lambda: position[0]
            case ["body", key, "heading"]:
                return lambda: self._yaw(self._rows[key])
            case ["body", key, letter]:
                row, axis = self._rows[key], "xyz".index(letter)
                return lambda: data.xpos[self._bodies[row], axis] - start[row, axis]
            case ["heading"]:
                return self._turned
            case ["tilt"]:
                return lambda: math.acos(min(max(self._turn(self._lead)[2, 2], -1), 1))
        axis = "xyz".index(name)
        return lambda: float(self._picture.centre(data.xpos[self._bodies, axis] - start[:, axis]))

    def _receive(self, given: Input) -> None:
        match given:
            case Level(key, level):
                if key not in self._brain.outputs:
                    raise SceneError(f"No motor neuron drives '{key}'. {suggest(key, self._brain.outputs)}")
                self._held.pop(key, None)
                if level is not None:
                    self._held[key] = min(max(level, -1), 1)
                if self._ticks % self._substeps == 0:
                    self._drive()
            case Pull(row, None):
                self._pulls.pop(row, None)
                self._data.xfrc_applied[:] = 0
            case Pull(row, target):
                if not 0 <= row < len(self._bodies):
                    raise SceneError("Only a body can be pulled.")
                self._pulls[row] = np.array(target, float)
            case _:
                raise SceneError(f"A rigid robot has no action '{given.name}'.")

    def _apply(self, scene: RigidScene) -> bool:
        if _skeleton(scene) != _skeleton(self.scene):
            return False
        old, senses, brain = self._data, self._senses, self._brain
        flywheels = {key: old.joint(f"motor {key}").qvel[0] for key in motorised(self.scene)}
        self._brain = brain.changed(scene.network)
        try:
            self._build(scene)
        except SceneError:
            self._brain = brain
            return False
        for name in ("qpos", "qvel", "qacc_warmstart"):
            kept = len(getattr(old, name)) - len(flywheels)
            getattr(self._data, name)[:kept] = getattr(old, name)[:kept]
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_collision(self._model, self._data)
        self._senses.read()
        for name in senses.places.keys() & self._senses.places.keys():
            self._senses.values[self._senses.places[name]] = senses.values[senses.places[name]]
        self._held = {key: level for key, level in self._held.items() if key in self._brain.outputs}
        self._drive()
        for key in flywheels.keys() & motorised(scene):  # they hold their speeds until the next update
            self._data.joint(f"motor {key}").qvel[0] = flywheels[key]
        return True

    def _state(self) -> dict[str, Array]:
        physics = np.empty(mujoco.mj_stateSize(self._model, WHOLE_STATE))
        mujoco.mj_getState(self._model, self._data, physics, WHOLE_STATE)
        return self._brain.state() | {
            "physics": physics,
            "ticks": np.array(self._ticks),
            "heading": np.array(self._heading),
            "sensors": self._senses.values,
            "held": np.array([self._held.get(key, np.nan) for key in self._brain.outputs]),
            "pulls": np.array([(row, *target) for row, target in self._pulls.items()]),
        }

    def _restore(self, state: dict[str, Array]) -> None:
        mujoco.mj_resetData(self._model, self._data)
        mujoco.mj_setState(self._model, self._data, state["physics"], WHOLE_STATE)
        mujoco.mj_kinematics(self._model, self._data)
        self._brain.restore(state)
        self._ticks, self._heading = int(state["ticks"]), float(state["heading"])
        self._senses.values[:] = state["sensors"]
        held = zip(self._brain.outputs, state["held"].tolist(), strict=True)
        self._held = {key: level for key, level in held if not math.isnan(level)}
        self._pulls = {int(pull[0]): pull[1:] for pull in state["pulls"]}


def _skeleton(scene: RigidScene) -> tuple[Any, ...]:
    """What gives the coordinates of a run their meaning. Anything else can change while it goes on."""
    shape = {"type", "position", "axis", "turn", "first", "second", "anchor"}
    parts = [
        (key, part.model_dump(include=shape)) for key, part in (*scene.bodies.items(), *scene.joints.items())
    ]
    return parts, scene.network.interval, scene.substeps()
