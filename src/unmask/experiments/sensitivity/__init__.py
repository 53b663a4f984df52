"""How far EMTF and the Gibbs sampler depend on their settings."""
