import pytest

import workbench as wb
from tests.text.tiny import tiny_decoder, tiny_encoder


@pytest.fixture(scope="session")
def decoder_folder(tmp_path_factory):
    return tiny_decoder(tmp_path_factory.mktemp("decoder"))


@pytest.fixture(scope="session")
def encoder_folder(tmp_path_factory):
    return tiny_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def model(decoder_folder):
    return wb.text.LanguageModel.load(decoder_folder)


@pytest.fixture(scope="session")
def encoder(encoder_folder):
    return wb.text.Encoder.load(encoder_folder)
