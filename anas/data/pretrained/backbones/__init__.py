"""The published architectures that anas can run, train and export."""

from anas.data.pretrained.backbones.base import Backbone
from anas.data.pretrained.backbones.bert import Bert, Roberta
from anas.data.pretrained.backbones.deberta import Deberta
from anas.data.pretrained.backbones.distilbert import DistilBert
from anas.data.pretrained.backbones.mpnet import MPNet

BACKBONES: dict[str, type[Backbone]] = {
    "bert": Bert,
    "roberta": Roberta,
    "xlm-roberta": Roberta,
    "camembert": Roberta,
    "distilbert": DistilBert,
    "mpnet": MPNet,
    "deberta-v2": Deberta,
}
"""By the `model_type` of a config.json."""
