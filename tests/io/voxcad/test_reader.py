import base64
import locale
import math
import struct
import zlib

import numpy as np
import pytest

import voxelgait
from voxelgait.errors import FileError, SceneError
from voxelgait.io.voxcad import read_palette

LAYERS = [bytes([1, 0, 2, 13, 0, 10]), bytes([9, 0, 0, 0, 11, 1])]
ENCODINGS = {
    "ASCII_READABLE": lambda cells: "".join(chr(48 + cell) for cell in cells),
    "LONG_READABLE": lambda cells: ",".join(f"{cell:02}" for cell in cells),
    "BASE64": lambda cells: base64.b64encode(cells).decode(),
    "ZLIB": lambda cells: base64.b64encode(zlib.compress(cells)).decode(),
    "QT_ZLIB": lambda cells: base64.b64encode(struct.pack(">I", 6) + zlib.compress(cells)).decode(),
    "RAW_DATA": lambda cells: cells.decode(),
}


def numbers(scene):
    return {
        tuple(cell): int(scene.voxels.material[row][1:])
        for row, cell in enumerate(scene.voxels.cells.tolist())
    }


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_encoding_has_x_fastest_and_the_bottom_first(vxa, encoding):
    scene = vxa.load(
        (3, 2, 2), map(ENCODINGS[encoding], LAYERS), encoding=encoding, palette=vxa.material() * 13
    )
    bottom = {(0, 0, 0): 1, (2, 0, 0): 2, (0, 1, 0): 13, (2, 1, 0): 10}
    assert numbers(scene) == bottom | {(0, 0, 1): 9, (1, 1, 1): 11, (2, 1, 1): 1}


def test_the_oldest_form_has_a_dmf_root_and_no_layers(vxa):
    structure = vxa.tags(X_Voxels=2, Z_Voxels=2, Data="<![CDATA[\x01\x00\x00\x01]]>")
    scene = vxa.open(f'<DMF Version="0.92">{vxa.tags(Palette=vxa.material(), Structure=structure)}</DMF>')
    assert numbers(scene) == {(0, 0, 0): 1, (1, 0, 1): 1}


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: ('<?xml version="1.0" encoding="ISO-8859-1"?>\n' + text).encode("latin-1"),
        lambda text: ('\n<?xml version="1.0" encoding="ISO-8859-1"?>\n' + text).encode(),
        lambda text: text.replace("100000.0", "\n 1e+005 ").replace("<Palette>", "<Palette><!-- soft -->"),
        lambda text: text.replace("&amp;", "&"),
    ],
)
def test_how_the_text_was_saved_changes_nothing(vxa, saved):
    text = vxa.text(palette=vxa.material("Gelée &amp; co"))
    assert vxa.open(saved(text)) == vxa.open(text)
    assert vxa.open(text).materials["m1"].name == "Gelée & co"


def test_a_decimal_comma_changes_nothing(vxa, monkeypatch):
    plain = vxa.load()
    monkeypatch.setattr(locale, "localeconv", lambda: {"decimal_point": ",", "thousands_sep": "."})
    assert vxa.load() == plain
    assert vxa.open(vxa.text().replace("0.01", "0,01")).parameters() == plain.parameters()
    with pytest.raises(FileError, match=r"Density.*'1,000'"):
        vxa.load(palette=vxa.material(Density="1,000"))


def test_a_missing_block_and_a_missing_tag_have_different_defaults(vxa):
    bare, empty = vxa.load(), vxa.load(simulator="<Damping/>", environment="<Gravity/>")
    assert (bare.world.gravity, bare.world.floor, bare.quirks.damping_ratios.world) == (9.81, True, 0.001)
    assert (empty.world.gravity, empty.world.floor, empty.quirks.damping_ratios.world) == (0, False, 1)
    assert "unstable" in empty.source.warnings[0]


def test_true_is_off_as_in_the_engine(vxa):
    scene = vxa.load(environment=vxa.tags(Gravity=vxa.tags(GravEnabled="true")))
    assert scene.world.gravity == 0
    assert "GravEnabled: 'true' means off" in scene.source.warnings[0]


@pytest.mark.parametrize(
    ("dialect", "varies", "amplitude", "offset"),
    [
        ("evosoro", 0, 14, 0),
        ("voxcad", 0, 0, 14),
        ("voxcad", 1, 14, 0),
        ("voxcraft", 0, 0, 14),
        ("voxcraft", 1, 14, 0),
    ],
)
def test_each_dialect_has_its_own_drive(vxa, dialect, varies, amplitude, offset):
    thermal = vxa.tags(Thermal=vxa.tags(TempEnabled=1, TempAmp=39, VaryTempEnabled=varies))
    scene = vxa.load(environment=thermal, extra=vxa.layers("PhaseOffset", "0.25, -0.5, "), dialect=dialect)
    channel = scene.gait.channels[scene.materials["m1"].channel]
    assert (channel.amplitude, channel.offset) == (amplitude, offset)
    assert scene.quirks.negative_levels_only == (dialect == "voxcraft" and varies == 1)
    assert scene.quirks.max_size == (1 if dialect == "evosoro" else None)
    assert scene.voxels.layer("phase", 0).tolist() == ([0, 0] if dialect == "voxcad" else [-0.25, 0.5])
    assert any("PhaseOffset" in line for line in scene.source.ignored) == (dialect == "voxcad")


def test_volume_effects_take_the_phase_from_the_material(vxa):
    scene = vxa.load(
        data=["12"],
        palette=vxa.material(CTE=0.01) + vxa.material(CTE=0.01, MaterialTempPhase=math.pi / 2),
        simulator=vxa.tags(Features=vxa.tags(VolumeEffectsEnabled=1)),
        dialect="evosoro",
    )
    assert [scene.gait.channels[m.channel].phase for m in scene.materials.values()] == [0, -0.25]


@pytest.mark.parametrize(
    ("parts", "dialect", "because"),
    [
        ({}, "voxcad", "no tag of"),
        ({"simulator": "<GA/>"}, "evosoro", "GA"),
        (
            {"simulator": "<GA/>", "environment": "<FluidEnvironment>0</FluidEnvironment>"},
            "evosoro-water",
            "Fluid",
        ),
        ({"extra": "<Stiffness><Layer>1e5,2e5</Layer></Stiffness>"}, "evosoro-water", "Stiffness"),
        ({"simulator": "<GA/><RecordHistory/>"}, "voxcraft", "RecordHistory"),
        ({"simulator": "<GA/>", "dialect": "voxcad"}, "voxcad", "chosen"),
    ],
)
def test_the_dialect_is_named_with_its_reason(vxa, parts, dialect, because):
    source = vxa.load(**parts).source
    assert source.dialect == dialect
    assert because in source.reason


def test_an_unknown_dialect_gets_a_suggestion(vxa):
    with pytest.raises(SceneError, match="Did you mean 'evosoro'"):
        vxa.load(dialect="evosorro")


def test_only_what_is_switched_on_is_listed_as_ignored(vxa):
    scene = vxa.load(
        simulator=vxa.tags(EnableCilia=1, EnableSignals=0, RecordHistory=vxa.tags(RecordStepSize=100)),
        environment=vxa.tags(Gravity=vxa.tags(FloorEnabled=1, FloorSlope=5)),
        extra=vxa.layers("BaseCiliaForce", "1,2,3,4,5"),  # mis-sized, too
    )
    places = [line.split(":")[0] for line in scene.source.ignored]
    assert places == [
        "Simulator/EnableCilia",
        "Environment/Gravity/FloorSlope",
        "VXC/Structure/BaseCiliaForce",
    ]


@pytest.mark.parametrize(
    ("stop", "duration", "rule"),
    [
        ({"StopConditionType": 2, "StopConditionValue": 3, "AfterlifeTime": 2}, 5, "never"),
        ({"StopConditionType": 2, "StopConditionValue": 3, "InitCmTime": 4}, 4, "never"),
        ({"StopConditionType": 3, "StopConditionValue": 30}, 3, "never"),
        ({"StopConditionType": 5, "StopConditionValue": 1e-6}, 100, "kinetic-energy-low"),
        ({"StopConditionType": 7, "StopConditionValue": 6}, 6, "motion-low"),
    ],
)
def test_stop_conditions(vxa, stop, duration, rule):
    scene = vxa.load(simulator=vxa.tags(StopCondition=vxa.tags(**stop)), dialect="evosoro")
    assert (scene.duration, scene.solver.stop_when) == (pytest.approx(duration), rule)


def test_a_count_of_steps_takes_one_more_as_the_engine_does(vxa):
    scene = vxa.load(simulator=vxa.tags(StopCondition=vxa.tags(StopConditionType=1, StopConditionValue=100)))
    simulation = scene.simulation()
    simulation.advance_to(scene.duration)
    assert simulation.steps == 101


def test_no_stop_condition_gets_a_stated_duration(vxa):
    scene = vxa.load()
    assert scene.duration == 1
    assert "a run lasts 1 s" in scene.source.warnings[0]


T, X = "<mtVAR>t</mtVAR>", "<mtVAR>x</mtVAR>"
LATE = f"<mtGREATERTHAN>{T}<mtCONST>2.5</mtCONST></mtGREATERTHAN>"


@pytest.mark.parametrize(
    ("formula", "duration", "ignored"),
    [
        (f"<mtSUB>{T}<mtCONST>7.25</mtCONST></mtSUB>", 7.25, False),
        (f"<mtSUB><mtPOW>{T}<mtCONST>2</mtCONST></mtPOW><mtPI/></mtSUB>", math.pi**0.5, False),
        (f"<mtOR><mtGREATERTHAN>{X}<mtE/></mtGREATERTHAN>{LATE}</mtOR>", 2.5, True),
        (f"<mtSUB>{X}<mtCONST>3</mtCONST></mtSUB>", 1, True),
    ],
)
def test_stop_formulas(vxa, formula, duration, ignored):
    scene = vxa.load(simulator=vxa.tags(StopCondition=vxa.tags(StopConditionFormula=formula)))
    assert (scene.duration, bool(scene.source.ignored)) == (pytest.approx(duration, 1e-11), ignored)


def test_development_is_read_in_physical_values(vxa):
    scene = vxa.load(
        simulator=vxa.tags(StopCondition=vxa.tags(StopConditionType=2, StopConditionValue=5, InitCmTime=1)),
        environment=vxa.tags(GrowthAmplitude=0.5, MinGrowthTime=0.25),
        extra=vxa.layers("InitialVoxelSize", "-1,-3")
        + vxa.layers("FinalVoxelSize", "1,0")
        + vxa.layers("StartGrowthTime", "0.5,1")
        + vxa.layers("GrowthTime", "0.5,0"),
    )
    assert {name: values.tolist() for name, values in scene.voxels.layers.items()} == {
        "initial_size": [0.5, 0.1],
        "final_size": [1.5, 1],
        "growth_start": [3, 4.75],
        "growth_time": [1, 0.25],
    }
    assert (scene.development.birth_time, scene.quirks.max_size) == (0.5, 1.5)


def test_material_models(vxa):
    table = vxa.tags(
        NumDataPts=3,
        StrainData="".join(vxa.tags(Strain=strain) for strain in (0, 0.5, 2)),
        StressData="".join(vxa.tags(Stress=stress) for stress in (0, 100, 150)),
    )
    palette = vxa.material(MatModel=1, Fail_Stress=2e4) + vxa.material(MatModel=3, SSData=table)
    palette += vxa.material(MatModel=2, Yield_Stress=5e4, Plastic_Mod=1e3, Fail_Strain=3)
    brittle, measured, bilinear = vxa.load(palette=palette).materials.values()
    assert (brittle.failure_strain, brittle.curve) == (0.2, ())
    assert (measured.modulus, measured.curve, measured.failure_strain) == (200, ((0.5, 100), (2, 150)), 2)
    assert (bilinear.curve, bilinear.plastic, bilinear.failure_strain) == (
        ((0.5, 5e4), (1.5, 5.1e4)),
        True,
        3,
    )


@pytest.mark.parametrize(
    ("settings", "rows"),
    [
        ({}, ["1212", "1212"]),
        ({"X_Offset": 1}, ["2121", "2121"]),
        ({"StructRotateAxis": 2, "StructRotateAmount": 1}, ["1111", "2222"]),
        ({"StructRotateAxis": 2, "StructRotateAmount": 3}, ["2222", "1111"]),
        ({"StructRotateAxis": 1, "StructRotateAmount": 1}, ["2222", "2222"]),
    ],
)
def test_a_tiled_composite_is_turned_shifted_and_repeated(vxa, settings, rows):
    tiled = vxa.tags(Material=vxa.tags(MatType=1, **settings) + vxa.structure((2, 1, 1), ["12"]))
    scene = vxa.load((4, 2, 1), ["3" * 8], palette=vxa.material() * 2 + tiled)
    assert "".join(map(str, numbers(scene).values())) == "".join(rows)


def test_a_dither_keeps_its_proportions_and_may_hold_a_composite(vxa):
    dither = vxa.tags(Material=vxa.tags(MatType=3, RandIndex1=1, RandIndex2=4, PercIndex1=0.3))
    tiled = vxa.tags(Material=vxa.tags(MatType=1) + vxa.structure((1, 1, 1), ["2"]))
    scene = vxa.load((100, 100, 1), ["3" * 10_000], palette=vxa.material() * 2 + dither + tiled)
    assert scene.voxels.material.counts() == pytest.approx({"m1": 3000, "m2": 7000}, abs=150)


def test_an_undefined_material_blocks_only_the_run(vxa):
    scene = vxa.load(data=["1:"])
    assert scene.facts()["voxels_per_material"] == {"1": 1, "10": 1}
    assert "material 10" in scene.source.warnings[0]
    with pytest.raises(SceneError, match="m10"):
        scene.simulation()


TETRAHEDRON = "".join(
    [
        "<Vertices>",
        *(f"<Vertex><Vx>{x}</Vx><Vy>{y}</Vy><Vz>{z}</Vz></Vertex>" for x, y, z in np.eye(4, 3)),
        "</Vertices><Facets>",
        *(f"<Facet><V0>{a}</V0><V1>{b}</V1><V2>{c}</V2></Facet>" for a, b, c in ("012", "310", "321", "302")),
        "</Facets>",
    ]
)


@pytest.mark.parametrize(
    ("shape", "holds"),
    [
        ({"PrimType": 0, "X": 0.99, "dX": 0.01, "dY": 0.3, "dZ": 1}, lambda x, y, z: (x > 7) & (y < 3)),
        (
            {"PrimType": 1, "X": 0.5, "Z": 0.5, "dY": 0.5, "Radius": 0.25},
            lambda x, y, z: (np.hypot(x - 4, z - 4) < 2) & (y < 4),
        ),
        ({"PrimType": 2, "Radius": 0.5}, lambda x, y, z: x * x + y * y + z * z < (4 + 0.75**0.5) ** 2),
        ({"PrimType": 3, "dX": 1, "dY": 1, "dZ": 1, "CMesh": TETRAHEDRON}, lambda x, y, z: x + y + z < 8),
    ],
)
@pytest.mark.parametrize("style", [("Boundary_Conditions", "NumBCs"), ("Forced_Regions", "NumForced")])
def test_regions_take_the_voxels_that_the_engine_gives_them(vxa, shape, holds, style):
    group = vxa.tags(**{style[1]: 1}, FRegion=vxa.tags(**shape, DofFixed=9, ForceY=2))
    scene = vxa.load((8, 8, 8), ["1" * 64] * 8, environment=vxa.tags(**{style[0]: group}))
    cells = scene.voxels.cells
    wanted = holds(*(cells + 0.5).T)
    force = sum(r.contains(cells) * r.force.y / r.contains(cells).sum() for r in scene.regions.values())
    assert force == pytest.approx(wanted * 2 / wanted.sum())
    assert scene.regions["r1"].fixed.flags() == (True, False, False, True, False, False)


def test_voxcraft_fixes_a_material(vxa):
    scene = vxa.load((4, 1, 1), ["2212"], palette=vxa.material() + vxa.material(Fixed=1), dialect="voxcraft")
    held = sum(region.contains(scene.voxels.cells) for region in scene.regions.values())
    assert held.tolist() == [1, 1, 0, 1]


def test_a_vxd_replaces_and_creates_parts_of_its_base(vxa, tmp_path):
    structure = vxa.structure((3, 1, 1), ["101"]).replace(" ", ' replace="VXA.VXC.Structure" ', 1)
    robot = tmp_path / "robot.vxd"
    robot.write_text(f'<VXD>{structure}<A replace="VXA.Environment.Thermal.TempPeriod">0.5</A><B>1</B></VXD>')
    with pytest.raises(FileError, match=r"needs the base\.vxa"):
        voxelgait.load(robot)
    (tmp_path / "base.vxa").write_text(vxa.text())
    scene = voxelgait.load(robot)
    assert (list(numbers(scene)), scene.gait.period) == ([(0, 0, 0), (2, 0, 0)], 0.5)
    assert (scene.source.dialect, scene.source.ignored[0][:5]) == ("voxcraft", "VXD/B")
    robot.write_text(robot.read_text().replace("101", "10"))
    with pytest.raises(FileError, match=r"robot\.vxd, VXC/Structure/Data/Layer 1"):
        voxelgait.load(robot)


def test_a_palette_is_numbered_by_order(vxa, tmp_path):
    first = vxa.material("Hard", Elastic_Mod=2e9).replace("<Material>", '<Material ID="7">')
    (path := tmp_path / "lab.vxp").write_text(vxa.tags(VXC=vxa.tags(Palette=first + vxa.material("Soft"))))
    found = {key: (material.name, material.modulus) for key, material in read_palette(path).items()}
    assert found == {"m1": ("Hard", 2e9), "m2": ("Soft", 1e5)}


def test_a_box_that_ends_on_a_boundary_gets_the_load_that_the_engine_gives_it(vxa):
    region = vxa.tags(PrimType=0, X=0.5, dX=0.5, dY=1, dZ=1, ForceX=3)
    scene = vxa.load(
        (4, 1, 1), ["1111"], environment=vxa.tags(Boundary_Conditions=vxa.tags(NumBCs=1, FRegion=region))
    )
    assert scene.regions["r1"].contains(scene.voxels.cells).tolist() == [False, False, True, True]
    assert scene.regions["r1"].force.x == pytest.approx(2)
    assert "0.667 times" in scene.source.warnings[0]


@pytest.mark.parametrize(("acceleration", "gravity"), [(-9.81, 9.81), (0, 0)])
def test_voxcraft_reads_only_the_acceleration_of_gravity(vxa, acceleration, gravity):
    environment = vxa.tags(Gravity=vxa.tags(GravEnabled=0, GravAcc=acceleration))
    scene = vxa.load(environment=environment, dialect="voxcraft")
    assert scene.world.gravity == gravity
    assert any("ignores GravEnabled" in line for line in scene.source.warnings) == bool(gravity)
    assert vxa.load(environment=environment, dialect="evosoro").world.gravity == 0


@pytest.mark.parametrize(
    ("enabled", "varies", "period", "amplitude", "offset"),
    [(0, 0, 0.1, 0, 0), (1, 0, 0.1, 0, 14), (0, 1, 0.1, 14, 0), (1, 1, 0, 0, -25), (0, 1, 0, 0, 0)],
)
def test_voxcraft_keeps_the_temperature_that_it_starts_with(vxa, enabled, varies, period, amplitude, offset):
    thermal = vxa.tags(TempEnabled=enabled, TempAmplitude=14, VaryTempEnabled=varies, TempPeriod=period)
    channel = vxa.load(environment=vxa.tags(Thermal=thermal), dialect="voxcraft").gait.channels["1"]
    assert (channel.amplitude, channel.offset) == (amplitude, offset)


def test_voxcraft_has_no_speed_limit(vxa):
    simulator = vxa.tags(Features=vxa.tags(MaxVelLimitEnabled=1, MaxVoxVelLimit=0.2))
    assert vxa.load(simulator=simulator, dialect="evosoro").quirks.max_move == 0.2
    assert vxa.load(simulator=simulator, dialect="voxcraft").quirks.max_move is None
