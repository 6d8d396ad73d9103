"""OBSMindDataset through its real SDK. test_object_store.py starts the store, and names it in variables."""

import os
import socket
import sys
import uuid
from pathlib import Path

import mindspore.dataset as ds
from mindspore.mindrecord import FileWriter

from mscompat import case

ADDRESS = ("127.0.0.1", int(os.environ["STORE_PORT"]))
SERVER = f"http://{ADDRESS[0]}:{ADDRESS[1]}"


def stay_on_loopback(event, arguments):
    if event == "socket.connect" and arguments[0].family != socket.AF_UNIX:
        assert arguments[1] == ADDRESS, arguments[1]
    if event == "socket.getaddrinfo":
        assert arguments[:2] == ADDRESS, arguments


class Bucket:
    """A bucket of its own for each run, with the numbers 0 to 6 in two MindRecord files."""

    def __init__(self):
        sys.addaudithook(stay_on_loopback)
        from obs import ObsClient

        for name in ("SERVER", "AK", "SK", "SYNC_OBS_PATH", "BATCH_JOB_ID", "SEED"):
            os.environ.pop(name, None)  # MindSpore prefers these to its arguments
        os.environ.update(
            WORKING_PATH=os.getcwd(),  # or else it writes to /cache
            DATASET_LOCAL_PATH=os.path.abspath("downloads"),
            DISK_THRESHOLD="1",
            WARMINGUP_TIME="0",
            RETRY_DELTA_TIME="0",
        )
        self.name, self.client, self.files = uuid.uuid4().hex, ObsClient("key", "secret", server=SERVER), []
        self.put("sync/", None)
        for part, numbers in enumerate([range(4), range(4, 7)]):
            name = f"{os.environ['STORE_FILE_PREFIX']}{part}"
            writer = FileWriter(name)
            writer.set_header_size(1 << 14)
            writer.set_page_size(1 << 15)
            writer.add_schema({"id": {"type": "int32"}, "text": {"type": "string"}})
            writer.write_raw_data([{"id": n, "text": f"row {n}"} for n in numbers])
            writer.commit()
            for path in (Path(name), Path(f"{name}.db")):
                self.put(f"data/{path}", path.read_bytes())
                path.unlink()
            self.files.append(f"obs://{self.name}/data/{name}")

    def put(self, key, content):
        assert self.client.putContent(self.name, key, content).status == 200

    def report_ready(self, rank, epoch):
        self.put(f"sync/unknown/{epoch}/download_dataset_ready_{rank}.txt", "OK")

    def open(self, files=None, ak="key", **options):
        files = files or list(self.files)
        return ds.OBSMindDataset(files, SERVER, ak, "secret", f"obs://{self.name}/sync", **options)


def epochs_of_ids(data, count):
    iterator = data.create_dict_iterator(num_epochs=count, output_numpy=True)
    return [[row["id"].item() for row in iterator] for _ in range(count)]


@case
def rows_in_order():
    data = Bucket().open(shuffle=False)
    rows = [
        {name: cell.item() for name, cell in row.items()}
        for row in data.create_dict_iterator(num_epochs=1, output_numpy=True)
    ]
    assert rows == [{"id": n, "text": f"row {n}"} for n in range(7)]
    return {"rows": rows, "size": data.get_dataset_size(), "downloads": len(os.listdir("downloads"))}


@case
def two_shuffled_epochs_of_one_column():
    data = Bucket().open(columns_list=["id"])
    first, second = epochs_of_ids(data, 2)
    assert sorted(first) == sorted(second) == list(range(7))
    assert first != second
    return {"columns": data.get_col_names(), "epochs": [first, second]}


@case
def shards_of_equal_size():
    bucket = Bucket()
    bucket.report_ready(rank=1, epoch=1)  # rank 0 waits for it
    shards = [bucket.open(shuffle=False, num_shards=2, shard_id=rank) for rank in (0, 1)]
    read = [epochs_of_ids(shard, 1)[0] for shard in shards]
    assert read == [[0, 1, 2, 3], [4, 5, 6, 0]]
    return read


@case
def refusals():
    def refusal(**options):
        try:
            bucket.open(**options)
        except (RuntimeError, ValueError) as error:
            return error
        raise AssertionError(f"{options} was accepted")

    bucket = Bucket()
    absent_file = refusal(files=[f"{bucket.files[0]}-absent"])
    absent_column = refusal(columns_list=["absent"])
    assert "not found in OBS" in str(absent_file)
    assert "can not found in MindRecord fields" in str(absent_column)
    return [type(absent_file), type(absent_column)]


@case
def wrong_key():
    try:
        Bucket().open(ak="other")
    except RuntimeError as error:
        assert "Forbidden" in str(error)
        return type(error)
    raise AssertionError("the key was accepted")


@case
def waiting_for_the_ranks():
    bucket = Bucket()
    data = bucket.open(shuffle=False)
    for rank in (0, 1):
        bucket.report_ready(rank, epoch=9)
    return ds.sync_wait_for_dataset(0, 2, 9), data.get_dataset_size()
