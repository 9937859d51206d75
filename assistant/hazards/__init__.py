"""What conflicts with an allergy, a diet, a condition or a medicine. It can warn, and can never call a thing safe."""
