"""MindPage.close()."""

import mindspore.mindrecord as mr

w = mr.FileWriter("a.mindrecord", overwrite=True)
w.add_schema({"i": {"type": "int32"}}, "d")
w.write_raw_data([{"i": 1}])
w.commit()
mr.MindPage("a.mindrecord").close()
print("closed")
