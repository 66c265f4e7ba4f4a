"""What flame packs into its page."""

import base64
import gzip
import re


def unpack(page, name):
    holder = re.search(f'<div id="{name}" hidden>(.*)</div>', page)[1]
    pieces = re.findall("<p>([^<]*)</p>", holder)
    return gzip.decompress(b"".join(base64.b64decode(each, validate=True) for each in pieces))
