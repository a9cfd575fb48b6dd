"""GenBERT (Geva et al. 2020, arXiv:2004.04487): an encoder that learns numerical skills from generated data.

The input is `[CLS] question [SEP] passage [SEP]`. With random shift, its position ids move by a random amount within
the limit.

A type head on `[CLS]` chooses among a span of the passage, a span of the question, and a decoder. The decoder runs the
encoder's layers from `[SOS]` to `[EOS]`, and each layer's attention serves both the answer and the input. Encoder and
decoder each end in their own linear layer, GELU and layer norm.

The loss is the negative log of the summed probability of every way to give the answer. A span counts wherever an
accepted answer stands as whole words. The decoder learns the first accepted answer, with `;` between spans.

A step adds the losses of one batch of each kind. A step's data depends only on its number and the random seed.
"""
