PARTS = ("crowd", "kills", "mishaps", "clocks", "marathon", "limits", "offline")
