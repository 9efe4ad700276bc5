"""Getting data: public sets, parsed raw text, and generated corpora."""
