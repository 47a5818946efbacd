"""Every kind of network that a recipe or a weights file can name."""

from crispen.learn.nets.blur import BlurNetSpec
from crispen.learn.nets.borrowed import RCANSpec, RRDBSpec
from crispen.learn.nets.conditioned import ConditionedSpec
from crispen.learn.nets.dpsr import DPSRSpec
from crispen.learn.nets.durcan import DuRCANSpec
from crispen.learn.nets.edsr import EDSRSpec
from crispen.learn.nets.enhancenet import EnhanceNetSpec
from crispen.learn.nets.finder import FinderSpec
from crispen.learn.nets.plain import SRCNNSpec, VDSRSpec
from crispen.learn.nets.tone import ToneNetSpec
from crispen.learn.nets.unet import UNetSpec
from crispen.learn.nets.usrnet import USRNetSpec

RestorerSpec = UNetSpec | DuRCANSpec | SRCNNSpec | VDSRSpec | EDSRSpec | RCANSpec | RRDBSpec | EnhanceNetSpec
InformedSpec = USRNetSpec | DPSRSpec | ConditionedSpec
NetworkSpec = RestorerSpec | InformedSpec | ToneNetSpec | FinderSpec | BlurNetSpec
