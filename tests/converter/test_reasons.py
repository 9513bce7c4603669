import random
import re
from collections import Counter

import pytest

from tests import edits
from tests.analyses import RECORDED_MODELS, VERBOSE_CASES, altered, bare, codes, logged, recorded
from tests.corpus import converted, corpus, expected
from tests.graph_builder import Builder, made_up_segments
from tftrt_board.advice.reason_wording import reason_wording
from tftrt_board.catalog import load_run
from tftrt_board.converter.reasons import DROPPED, code_of_message
from tftrt_board.graph.flatten import flatten
from tftrt_board.model.run import Recording, Version
from tftrt_board.model.settings import Change, Settings
from tftrt_board.readers.converter_log import read_logs
from tftrt_board.readers.models import read_model


def with_log(case, keep):
    """The case with a real log, cut down to the lines that a quieter setting would have printed."""
    lines = corpus(f"{case}/convert.log").read_text().splitlines()
    (log,) = read_logs("\n".join(line if keep(line) else "" for line in lines), "convert.log")
    return altered(logged(case), log=log)


def is_terse(line):
    return not re.search(
        r"Not a TF-TRT|Nodes in segment|\[Op type|Segment \w+ (size|has)|\[\*\] Segment", line
    )


def of_type(analysis, op_type):
    return [reason for name, reason in analysis.reasons.items() if analysis.graph.ops[name].type == op_type]


@pytest.mark.parametrize("case", VERBOSE_CASES)
def test_a_verbose_log_gives_the_converters_word_on_every_op(case):
    analysis, rejected = logged(case), expected(case)["rejected"]
    lines = corpus(f"{case}/convert.log").read_text().split("\n")
    assert len(codes(analysis)) == expected(case)["ops_native"]
    assert rejected.keys() <= analysis.reasons.keys()
    for name in analysis.reasons.keys() - analysis.graph.inputs:
        reason = analysis.reasons[name]
        assert reason.evidence == "log"
        assert reason.quote.text in lines[reason.quote.line - 1]
        assert reason.converter_message == rejected.get(name)
        assert (reason.code in DROPPED) == (name not in rejected)


@pytest.mark.parametrize("case", VERBOSE_CASES)
def test_without_the_log_the_corpus_gets_the_same_codes(case):
    inferred = bare(logged(case))
    assert codes(inferred) == codes(logged(case))
    assert {(r.evidence, r.converter_message, r.quote) for r in inferred.reasons.values()} <= {
        ("inferred", None, None)
    }


@pytest.mark.parametrize("case", VERBOSE_CASES)
def test_inferred_segments_are_the_logged_ones_in_ops_and_size(case):
    def dropped_segments(analysis):
        ops, segments = (
            analysis.graph.ops,
            analysis.decisions.conversion.segments,
        )
        found = {
            frozenset(n for n in s.ops if not ops[n].is_plumbing): s.size for s in segments if not s.engine
        }
        return {names: size for names, size in found.items() if names}

    assert dropped_segments(bare(logged(case))) == dropped_segments(logged(case))


@pytest.mark.parametrize("mode", ["implicit", "dynamic"])
@pytest.mark.parametrize("model", RECORDED_MODELS)
def test_and_so_do_other_kinds_of_model(model, mode):
    analysis = recorded(model, mode)
    assert {reason.evidence for reason in analysis.reasons.values()} == {"log"}
    assert codes(bare(analysis)) == codes(analysis)


@pytest.mark.parametrize("model", RECORDED_MODELS)
def test_ops_that_need_dynamic_shapes_are_accepted_with_them(model):
    told = {
        name
        for name, code in codes(bare(recorded(model, "implicit"))).items()
        if code == "needs_dynamic_shape"
    }
    assert told
    assert not told & recorded(model, "dynamic").run.log.rejected.keys()


@pytest.mark.parametrize(
    ("case", "op_type", "blamed", "code"),
    [
        ("tf2.13-lstm", "Merge", "at least two dimensions", "control_flow"),
        ("tf2.13-retinanet", "Where", "at least two dimensions", "no_converter"),
        ("tf2.13-retinanet", "GatherV2", "at least two dimensions", "unsupported_dtype"),
        ("tf2.13-bert", "Prod", "at least two dimensions", "needs_dynamic_shape"),
        ("tf2.13-bert", "AddV2", "Infeasible broadcast", "needs_dynamic_shape"),
        ("tf2.13-bert", "FusedBatchNormV3", "must be a constant", "unsupported_use"),
        ("tf2.13-mobilenet-denylist", "Pad", "Denylisted", "denylisted"),
        ("tf2.13-style-capped", "MirrorPad", "is not supported", "no_converter"),
        ("tf1.15-resnet50-no-gpu", "ArgMax", "excluded by segmenter", "graph_output"),
        ("tf1.15-ssd", "Reshape", "batch dimension", "unsupported_use"),  # no dynamic-shape mode to turn to
    ],
)
def test_the_code_is_the_root_cause(case, op_type, blamed, code):
    assert {r.code for r in of_type(logged(case), op_type) if blamed in (r.converter_message or "")} == {code}


@pytest.mark.parametrize("case", VERBOSE_CASES)
def test_a_terse_log_gives_the_same_codes(case):
    terse = with_log(case, is_terse)
    assert not terse.run.log.is_verbose
    assert codes(terse) == codes(logged(case))


def test_the_op_report_speaks_for_a_type_that_it_refuses_whole():
    terse = with_log("tf2.13-bert", is_terse)
    assert {(r.evidence, "Einsum" in r.converter_message) for r in of_type(terse, "Einsum")} == {
        ("log", True)
    }
    assert {r.evidence for r in of_type(terse, "Shape")} == {"log"}
    assert {r.evidence for r in of_type(terse, "AddV2")} == {"inferred"}  # it counts 12 of 88


def test_the_report_file_overrules_the_tables():
    made = Builder()  # made up: a build that refuses Erf, and accepts a Pad that the tables would not
    x = made.input(-1, 4, 4)
    erf, pad = made.add("Erf", x), made.add("Pad", x, made.ints([0, 0, 1, 1, 0, 0], (3, 2)))
    (log,) = read_logs("OP Name|Reason|Count\nErf|Op type Erf is not supported.|1\n", "report.csv")
    assert codes(made.analysis()) == {erf: "segment_too_small", pad: "unsupported_use"}
    analysis = made.analysis(log=log)
    assert codes(analysis) == {erf: "no_converter", pad: "segment_too_small"}
    assert analysis.reasons[erf].quote.line == 2


def test_another_models_log_explains_nothing_here():
    analysis = altered(logged("tf2.13-lstm"), log=logged("tf2.13-mobilenet-denylist").run.log)
    assert codes(analysis) == codes(logged("tf2.13-lstm"))
    assert {analysis.reasons[name].evidence for name in codes(analysis)} == {"inferred"}


def test_the_cap_is_told_from_the_minimum_size():
    assert Counter(codes(bare(logged("tf2.13-bert-dynamic"))).values())["engine_cap"] > 0
    raised = bare(logged("tf2.13-retinanet-min10"))
    assert "engine_cap" not in codes(raised).values()
    assert any("raised minimum_segment_size" in reason.explanation for reason in raised.reasons.values())


def test_recorded_settings_settle_what_the_graph_cannot():
    made, (_, dropped) = made_up_segments((9, "engine"), (5, None))
    assert codes(made.analysis())[dropped] == "segment_too_small"
    capped = Recording(settings=Settings(minimum_segment_size=3, max_engines=1))
    assert codes(made.analysis(recording=capped))[dropped] == "engine_cap"
    denied = Recording(settings=Settings(op_denylist=("Relu",)))
    assert codes(made.analysis(recording=denied))[dropped] == "denylisted"
    in_2_3 = altered(made.analysis(recording=denied), tensorflow=Version(2, 3, estimated=False))
    assert "TF_TRT_OP_BLACKLIST" in in_2_3.reasons[dropped].explanation


def test_a_count_that_is_off_by_one_is_not_taken_for_a_cap():
    made, (_, first, second) = made_up_segments((2, "engine"), (2, None), (3, None))
    analysis = made.analysis()
    assert codes(analysis)[first] == codes(analysis)[second] == "segment_too_small"
    assert analysis.what_if(Change(max_engines=0)).graph is analysis.graph


def test_segments_of_one_size_on_both_sides_show_a_lowered_cap():
    made, (_, dropped) = made_up_segments((6, "engine"), (6, None))
    assert codes(made.analysis())[dropped] == "engine_cap"


def test_a_failed_replacement_is_quoted():
    made, (_, failed) = made_up_segments((4, "TRTEngineOp_0"), (6, None))
    assert codes(made.analysis())[failed] == "unknown"
    line = "Cannot replace segment 1 consisting of 6 nodes by TRTEngineOp_1 reason: no luck"
    reason = made.analysis(log=read_logs(line, "made-up.log")[0]).reasons[failed]
    assert (reason.code, reason.converter_message, reason.quote.line) == ("conversion_failed", "no luck", 1)


def test_segments_that_all_failed_are_not_called_too_small():
    made, firsts = made_up_segments((4, None), (6, None))
    line = "TensorRT node TRTEngineOp_{0} added for segment {0} consisting of 5 nodes failed: fault {0}."
    (log,) = read_logs(
        "\n".join(line.format(index) + " Fallback to TF..." for index in (0, 1)), "made-up.log"
    )
    reasons = made.analysis((1, 15), log=log).reasons
    assert {(reasons[name].code, reasons[name].converter_message) for name in firsts} == {
        ("conversion_failed", "fault 0"),
        ("conversion_failed", "fault 1"),
    }


def test_an_engine_that_cannot_be_opened_proves_no_minimum_size():
    made, (large, small) = made_up_segments((5, None), (1, None))
    made.add("TRTEngineOp", *made.ops[large].inputs, name="old", engine="old")
    made.engines["old"].contents_known = False
    analysis = made.analysis((1, 15))
    assert (codes(analysis)[large], codes(analysis)[small]) == ("unknown", "segment_too_small")
    prediction = analysis.what_if(Change(minimum_segment_size=1))
    assert "old" in prediction.graph.engines
    assert prediction.graph.ops[small].engine is not None
    assert "lacks the contents" in prediction.notes[0]


@pytest.mark.parametrize("path", ["tf1.15-resnet50/frozen_graph.pb", "tf2.13-mobilenet/original"])
def test_a_graph_that_was_never_converted_has_no_dropped_segment(path):
    reasons = [r for r in load_run(str(corpus(path))).reasons.values() if r.code != "graph_output"]
    assert {reason.code for reason in reasons} == {"unknown"}
    assert all("nothing shows that the converter ran" in reason.explanation for reason in reasons)


def test_traces_of_the_converter_do_not_prove_that_it_dropped_anything():
    made, _ = made_up_segments((5, None), (1, None))
    assert set(codes(made.analysis()).values()) == {"no_converter", "unknown"}


def test_a_loop_left_as_a_function_is_control_flow():
    analysis = load_run(str(corpus("tf2.13-lstm/original")))
    inside = {analysis.reasons[name].code for name in codes(analysis) if analysis.graph.ops[name].owner}
    assert inside == {"control_flow"}


@pytest.mark.parametrize(
    ("tensorflow", "code"),
    [
        ((1, 15), "no_converter"),
        ((2, 4), "unsupported_use"),
        ((2, 5), "needs_dynamic_shape"),
        ((2, 20), "needs_dynamic_shape"),
    ],
)
def test_the_tables_and_the_advice_follow_the_version(tensorflow, code):
    made = Builder()
    shape = made.add("Shape", made.input(-1, 4))
    made.add("Identity", shape)
    analysis = made.analysis(tensorflow)
    assert codes(analysis) == {shape: code}
    assert ("use_dynamic_shape" in reason_wording(code, analysis.run).advice) == (tensorflow >= (2, 5))


def test_advice_says_how_to_get_the_converters_word_only_where_it_is_missing():
    analysis = logged("tf2.13-bert")
    assert "TF_CPP_VMODULE" not in reason_wording("engine_cap", analysis.run).advice
    assert "TF_CPP_VMODULE=segment=1" in reason_wording("engine_cap", bare(analysis).run).advice


def test_the_users_input_shapes_do_not_change_what_the_converter_saw():
    analysis = bare(logged("tf2.13-retinanet"))
    assert altered(analysis, input_shapes={"images": (1, 64, 64, 3)}).reasons == analysis.reasons


def test_messages_get_codes_without_a_graph():
    analysis = logged("tf2.13-bert")
    same = [
        code_of_message(analysis.graph.ops[name].type, reason.converter_message) == reason.code
        for name, reason in analysis.reasons.items()
        if reason.converter_message
    ]
    assert all(same)
    assert (
        code_of_message("Merge", "implicit batch mode requires input shape with at least two dimensions")
        == "control_flow"
    )


@pytest.mark.parametrize("case", ["tf2.13-bert", "tf2.13-retinanet"])
def test_the_order_of_nodes_in_the_file_does_not_matter(case):
    model = read_model(converted(case))
    graph = edits.editable(model)
    for function in graph.library.function:
        nodes = [type(node).FromString(node.SerializeToString()) for node in function.node_def]
        random.Random(0).shuffle(nodes)
        del function.node_def[:]
        function.node_def.extend(nodes)
    usual = bare(logged(case))
    shuffled = altered(usual, graph=flatten(edits.stored(graph, model.signatures)).graph)
    assert shuffled.reasons == usual.reasons
    change = Change(use_dynamic_shape=True, max_engines=2)
    assert shuffled.what_if(change).reasons == usual.what_if(change).reasons
