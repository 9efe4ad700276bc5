from ctxopt.samplers.beam import BeamSearchSampler as GuidedSampler
