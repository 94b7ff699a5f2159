"""The force that the other bodies put on one body, summed over the rows of the last step."""

from voxelgait.physics.spatial import dot, vec
from voxelgait.physics.voxel.engine.contacts import Contacts
from voxelgait.physics.voxel.engine.data import Model
from voxelgait.physics.voxel.engine.program import Team, stage
from voxelgait.physics.voxel.engine.sensors import Sensors

PARTS = ("x", "y", "z", "normal")
_NORMAL = PARTS.index("normal")


@stage
def read_contacts(team: Team, model: Model, contacts: Contacts, own: Sensors) -> None:
    """One of PARTS, for the body `index`. A row's force is that on its own place."""
    for sensor in own.sensors:
        total = 0.0
        for index in range(contacts.lists[sensor.world].rows if own.readings.due[sensor.world] else 0):
            row = contacts.rows[sensor.world, index]
            if row.active and row.other >= 0:
                side = (model.bodies[row.place] == sensor.index) * 1.0 - (
                    model.bodies[row.other] == sensor.index
                )
                if sensor.part == _NORMAL:
                    total += abs(side) * dot(vec(row.force), vec(row.normal))
                else:
                    total += side * row.force[sensor.part]
        own.readings.values[sensor.world, sensor.column] += sensor.factor * total
