// What printing.py asks of a handout.
"use strict";

const readyToPrint = () => fitAll(document.querySelectorAll(".slides > section"));
