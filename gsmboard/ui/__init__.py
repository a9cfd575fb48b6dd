"""What the pages share. Only this package and the pages import Streamlit.

A page is a function of its address, and its controls are plain HTML forms. Only `ui/assets/navigation.js` writes the
address, adding history only for a change of page. Python never writes `st.query_params`, since each write adds a press
of Back and can cross with the visitor's next choice. A default that depends on the data is set with `pin`: the script
writes it in, and then sets `data-drawn`, which tests wait for. Submit and Runs use Streamlit's inputs for what is not
part of a view.

`reports/address.py` lists every parameter. `templates/address.js` drops all others, since a host may add its token.
"""
