from typing import Literal

from gec_ensemble.combiners.method import Fitted


class Learned(Fitted):
    name: Literal["learned"] = "learned"
    judge: bool = False
