"""The audio sources."""

from media import noise, sounds, wav
from survey import Source, contents, lines, write

from mscompat import case
from observing import outcome


def cmu_arctic():
    files = {}
    for speaker, count in (("aew", 4), ("slt", 1)):
        names = [f"arctic_a000{n}" for n in range(count)]
        files.update(sounds(f"cmu_us_{speaker}_arctic/wav/{name}.wav" for name in names))
        prompts = [f'( {name} "Prompt {n}, by {speaker}." )' for n, name in enumerate(names)]
        files[f"cmu_us_{speaker}_arctic/etc/txt.done.data"] = lines(*prompts)
    return files


def gtzan():
    """The reader knows by heart which clips belong to which usage."""
    clips = [("blues", 0), ("blues", 12), ("blues", 29), ("disco", 5), ("rock", 0)]
    return sounds((f"{genre}/{genre}.{n:05}.wav" for genre, n in clips), 22050)


def libri_tts():
    files = {}
    for part, speaker, count in (("dev-clean", 116, 3), ("test-other", 12, 2)):
        names = [f"{speaker}_288_00000{n}_000000" for n in range(count)]
        files.update(sounds((f"{part}/{speaker}/288/{name}.wav" for name in names), 24000))
        texts = [f"{name}\tChapter {n}.\tChapter {'I' * n}." for n, name in enumerate(names, 1)]
        files[f"{part}/{speaker}/288/{speaker}_288.trans.tsv"] = lines(*texts)
    return files


def lj_speech():
    names = [f"LJ001-000{n}" for n in range(4)]
    texts = [f'{name}|In 145{n}, "type"|In fourteen fifty-{n}, "type"' for n, name in enumerate(names)]
    return {**sounds((f"wavs/{name}.wav" for name in names), 22050), "metadata.csv": lines(*texts)}


def speech_commands():
    paths = [f"{word}/b433ef{n}_nohash_{n}.wav" for word in ("cat", "four") for n in (0, 1)]
    files = sounds([*paths, "_background_noise_/white_noise.wav"])
    return {**files, "testing_list.txt": lines(paths[1]), "validation_list.txt": lines(paths[2])}


def tedlium():
    """So far every release gives silence of the right length, whatever the samples are."""
    header = lines("NIST_1A", "   1024", "sample_count -i 16", "sample_rate -i 8", "end_head").encode()
    files = {}
    for seed, part in enumerate(("train", "test", "dev", "data")):
        talk = f"Talk_201{seed}"
        files[f"{part}/sph/{talk}.sph"] = header.ljust(1024) + noise(seed, 32).tobytes()
        segments = [f"{talk} 1 speaker_{n} {n}.25 {n}.75 <o,f0,female> part {n} of {part}" for n in (0, 1)]
        files[f"{part}/stm/{talk}.stm"] = lines(*segments)
    return files


def yes_no():
    return sounds(("_".join(f"{n:08b}") + ".wav" for n in (204, 7, 129, 90)), 8000)


SOURCES = {
    "CMUArcticDataset": Source("CMUArcticDataset", cmu_arctic, {"name": "slt"}),
    "GTZANDataset": Source("GTZANDataset", gtzan, {"usage": "train"}, {"usage": "test"}, listed=True),
    "LibriTTSDataset": Source("LibriTTSDataset", libri_tts, {"usage": "test-other"}),
    "LJSpeechDataset": Source("LJSpeechDataset", lj_speech),
    "SpeechCommandsDataset": Source(
        "SpeechCommandsDataset", speech_commands, {"usage": "train"}, {"usage": "valid"}
    ),
    "TedliumDataset": Source(
        "TedliumDataset", tedlium, {"usage": "dev"}, {"release": "release3"}, release="release1"
    ),
    "YesNoDataset": Source("YesNoDataset", yes_no, listed=True),
}


@case(each=SOURCES)
def read(source):
    return source.survey()


@case
def kinds_of_wav_file():
    def heard(content):
        write({"0_1.wav": content})
        return contents(Source("YesNoDataset").open())

    return {
        "mono": heard(wav(0, 44100)),
        "stereo": outcome(lambda: heard(wav(0, channels=2))),
    }
