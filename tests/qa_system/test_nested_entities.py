import pytest

from qa_system import AgriqaError, QASystem, load_pipeline


def found(entities, text):
    assert all(text[entity.start : entity.end] == entity.text for entity in entities)
    return {(entity.text, entity.type) for entity in entities}


def test_one_setting_swaps_the_extractor(archive_of):
    qa, text = archive_of("blast in paddy", "aphids in mustard", extractor="pointer"), "how to control rice blast"
    reply = qa.ask(text)
    assert reply.answer.id == "r0"
    assert {("rice", "crop"), ("rice blast", "disease")} <= found(reply.entities, text)
    assert qa.ask("aphids in cotton").answer is None
    assert "PointerNetExtractor" in load_pipeline(qa.engine.pipeline.dumps()).dumps()

    with QASystem(qa.home) as usual:
        assert usual.ask(text).answer.id == "r0"
        assert "PointerNetExtractor" not in usual.engine.pipeline.dumps()
    with pytest.raises(AgriqaError, match="'crf' or 'pointer'"):
        QASystem(qa.home, extractor="nested")


def test_fact_extraction_reports_the_papers_types(starter):
    text = "Sow early. High humidity at the tillering stage favours blast on the leaves, so practise crop rotation."
    types = {type_ for _, type_ in found(starter.facts.extract(text).entities, text)}
    assert {"cause", "stage", "disease", "part", "method"} <= types
