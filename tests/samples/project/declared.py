from mscompat import case, data_path


@case(data={"empty.csv": ("https://example.org/empty.csv", "md5:d41d8cd98f00b204e9800998ecf8427e")})
def name_of_a_file():
    return str(data_path("empty.csv")).rpartition("/")[2]
