"""Between a body and its brain or learning agent: what each voxel feels, and what it is commanded."""

from voxelgait.physics.frame import Array
from voxelgait.physics.jit import inlined
from voxelgait.physics.spatial import axes_of, scale, to_local
from voxelgait.physics.voxel.engine.control import Control
from voxelgait.physics.voxel.engine.data import Model, State
from voxelgait.physics.voxel.engine.muscles import Muscles
from voxelgait.physics.voxel.engine.program import Team, stage
from voxelgait.physics.voxel.engine.structs import Struct
from voxelgait.physics.voxel.engine.survey import Survey
from voxelgait.physics.voxel.engine.tables import (
    ONE_REGISTER,
    Layout,
    Table,
    load,
    mask_of,
    peek,
    store,
    store_where,
    width,
)

STRAIN_UNIT = 0.1
# A beat is this part of the gait's cycle. Velocities are felt in voxels a beat, and a muscle's activation
# changes by at most 1 in a beat: a little faster than in a sine, and too slow to burst the body.
BEAT = 1 / 8
# `velocity` is along the voxel's own axes.
FEELINGS = Layout(shift=3, velocity=3, strain=1, touch=1)
DRIVE = Layout(command=1, activation=1)
RESPONSE = Layout(is_muscle=1, offset=1, amplitude=1)
BEATS = Layout(ONE_REGISTER, ticks=1)


class Nerves(Struct):
    muscles: int  # how many actuators come before the valves: see actuators.py
    of_place: Array  # (places,) its actuator, or -1
    of_line: Array  # (lines,) the same, for valves
    beats: Table  # BEATS, one register
    feelings: Table  # FEELINGS
    drive: Table  # DRIVE, which is state
    response: Table  # RESPONSE


@stage
def feel(team: Team, state: State, survey: Survey, nerves: Nerves) -> None:
    """After the survey. Brains and observations know the body through this table alone."""
    felt, nodes = nerves.feelings, state.nodes
    for entry in range(team.first, team.last, width(felt)):
        velocity = to_local(axes_of(load(nodes.turn, entry)), load(nodes.velocity, entry))
        store(felt.shift, entry, load(nodes.shift, entry))
        store(felt.velocity, entry, scale(velocity, load(nerves.beats.ticks, 0)))
        store(felt.strain, entry, load(survey.voxels.strain, entry) * (1 / STRAIN_UNIT))
        store(felt.touch, entry, load(survey.voxels.touch, entry))


@stage
def flex(team: Team, state: State, nerves: Nerves, muscles: Muscles) -> None:
    """Move each activation towards its command, and give the muscles their levels."""
    drive, response = nerves.drive, nerves.response
    running = mask_of(drive, state.running[0])
    most = load(state.timing.pace, 0) / load(nerves.beats.ticks, 0)
    for entry in range(team.first, team.last, width(drive)):
        activation = load(drive.activation, entry)
        activation += min(max(load(drive.command, entry) - activation, -most), most)
        store_where(running, drive.activation, entry, activation)
        level = load(response.offset, entry) + load(response.amplitude, entry) * activation
        store_where(running & (load(response.is_muscle, entry) > 0.0), muscles.fibres.level, entry, level)


@inlined
def switch_valves(model: Model, control: Control, nerves: Nerves, world: int) -> None:
    """A valve inflates while the commands of the voxels that it feeds add up to more than 0."""
    for line in range(len(nerves.of_line)):
        if nerves.of_line[line] >= 0:
            votes = 0.0
            for place in range(model.places):
                if nerves.of_place[place] == nerves.of_line[line]:
                    votes += peek(nerves.drive.command, place * model.worlds + world)
            control.states[world, line].told = 1.0 * (votes > 0)
