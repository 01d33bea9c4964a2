inputs:
  w: {profile: quik, other: 1}
